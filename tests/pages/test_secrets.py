"""Secrets are masked whole, by shape or by label, and what stands in for one stays."""

import random
import re
import string

import pytest

from orgbrief.pages.gate import Policy
from orgbrief.pages.parse import parse_page
from orgbrief.pages.secrets import mask_secrets
from orgbrief.pages.secrets.cues import Cues

ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "h": "0123456789abcdef",
    "u": string.ascii_uppercase + "234567",
}
# «…» is the secret. In it, {a32} is 32 random letters and digits, {h32} hexadecimal and {u32} upper case.
SECRETS = """
«AKIA{u16}»
«ghs_{a36}» and «github_pat_{a22}_{a59}»
«ghp\\_{a36}»
«glrt-{a20}»
«xoxp-1234567890-{a24}»
«sk-proj-{a48}»
«sk_live_{a24}» «whsec_{a32}»
«ya29.{a60}»
«dckr_pat_{a27}»
«hvb.{a60}»
«ATATT3{a120}»
«shpat_{h32}» «dop_v1_{h64}» «lin_api_{a40}» «glsa_{a32}_{h8}» «ntn_{a46}» «dapi{h32}» «SK{h32}»
«key-{h32}» «{h32}-us12» «NRAK-{u27}» «PMAK-{h24}-{h34}» «tskey-auth-{a12}-{a32}»
«123456789:AA{a33}»
«abc8Q~{a34}»
«eyJ{a20}.eyJ{a40}.{a43}»
«acme_prod_{a40}»
https://hooks.slack.com/services/«T{u8}/B{u8}/{a24}»
https://acme.webhook.office.com/webhookb2/«{h32}@{h32}/IncomingWebhook/{h32}»
amqps://app:«p@ss/w0rd#{a6}»@mq.example.com/live
mongodb+srv://app:«sunflower»@db.example.com
rediss://:«{a24}»@cache.example.com:6380
https://«{h40}»@git.example.com/shop.git
https://«{h32}»@o1.ingest.example.com/42
https://api.example.com/v1?api_key=«{h32}»&page=2
https://b.example.com/f?X-Amz-Signature=«{h64}»&X-Amz-Expires=60
[the file](https://b.example.com/f?sv=1&sig=«{a43}%3D»)
Server=db;User Id=app;Password=«Tr0ub4dor!»;Encrypt=true
AccountName=shop;AccountKey=«{a86}==»;EndpointSuffix=example.com
export PGPASSWORD=«sunflower»
DB_PASS='«s3cr#t p»'
DB\\_PASSWORD=«{a20}»
SMTP_PASSWORD = "«correct-horse-battery»"
  password: «sunflower» # rotate it
{"user": "app", "password": "«a$b&c(1)»"}
spring.datasource.password=«Winter2026»
:password => '«hunter22»'
passphrase: "«four plain words together»"
<password>«sunflower»</password>
<add key="ApiKey" value="«{a24}»" />
- name: DB_PASSWORD\\n  value: «{a12}»
client_secret: >-\\n  «{a32}»
**Password:** «Winter2026!»
Wi-Fi password: `«sunflower»`
The password is «Winter2026!».
| Password | «Winter2026!» |
| Host | Password |\\n| --- | --- |\\n| db | «Winter2026!» |
define('DB_PASSWORD', '«Winter2026»');
password:\\n  «{a16}»
Server=db;Password={«{a20}»};
tls.key: «{a200}»
«acme-{a48}»
requirepass «Winter2026»
Passord: «Vinter2026»
aws_secret_access_key = «{a19}/{a20}»
clientSecret: "«{a10}~{a10}.{a10}»"
JWT_SECRET=«hunter2hunter2»
SECRET_KEY_BASE=«{h64}»
DD_API_KEY: «{h32}»
MAPS_KEY=«{a24}»
X-Api-Key: «{h8}-{h4}-{h4}-{h4}-{h12}»
//registry.example.com/:_authToken=«{a36}»
"auth": "«{a30}==»"
client-key-data: «{a900}»
curl -H "Authorization: Bearer «{a40}»" example.com
Authorization: Basic «YWRtaW46aHVudGVyMg==»
Authorization: token «{h40}»
Cookie: theme=dark; session=«{a32}»
curl -u deploy:«{a12}» example.com
mysql -u app -p«Winter2026» shop
docker login -u app -p «{a16}»
deploy --password «sunflower» --token «{a24}»
machine example.com login app password «sunflower»
CREATE USER app WITH PASSWORD '«sunflower»';
CREATE USER app IDENTIFIED BY '«sunflower»';
"private_key": "«-----BEGIN PRIVATE KEY-----\\\\n{a64}\\\\n{a9}=\\\\n-----END PRIVATE KEY-----»\\\\n"
Private-Lines: 1\\n«{a64}»
const apiKey: string = "«Xk29fjQp7Lm4»";
adminPass = '«Winter2026»'
psk="«Winter2026»" LDAP_BINDPW=«Winter2026» keytool -storepass «Winter2026»
{"name": "DB_PASSWORD", "value": "«Winter2026»"}
variable "db_password" {\\n  default = "«Winter2026»"\\n}
db.example.com:5432:shop:app:«Winter2026»
app:«Winter2026»@tcp(db:3306)/shop
echo «Winter2026» | docker login --password-stdin
sqlcmd -U sa -P «Winter2026» && mongosh -u app -p «Winter2026» && ldapsearch -x -w «Winter2026»
htpasswd -b users ada «Winter2026» && zip -P «Winter2026» a.zip && smbclient -U ada%«Winter2026»
gh secret set DEPLOY --body «Winter2026»
mvn -Dsonar.login=«{h40}»
get(url, auth=("ada", "«Winter2026»"))
Mot de passe : «Hiver2026»
Пароль: «Zima2026»
Das Passwort lautet «Grüße2026»
Password for the staging database: «Winter2026»
Password (staging): «Winter2026»
Password:\\n\\n```\\n«Winter2026»\\n```
user: ada, pass: «Winter2026»
Credentials: ada / «Winter2026»
Passphrase: «maple tractor violet anchor»
Door code: «48213», PIN: «7391»
Recovery key: «8F3K-29DK-11ZP-QW7E»
""".strip().split("\n")

NOT_SECRETS = """
DB_PASSWORD=${DB_PASSWORD} PASSWORD=$PASS password=%PASSWORD% password=$(cat /run/secrets/db)
password: <your password> token: {{ secrets.TOKEN }} api_key: ${{ secrets.API_KEY }}
API_KEY=your-api-key-here TOKEN=YOUR_TOKEN PASSWORD=changeme PASSWORD=******** SECRET=xxxxxxxxxxxx
ghp_xxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxxx sk-ant-your-key-goes-right-here sk-...
postgres://user:password@localhost/db postgres://app:${PASSWORD}@db postgres://postgres:postgres@db
https://example.com:8443/people/ada@example.com ssh://git@example.com:22/shop.git
Authorization: Bearer $TOKEN, Authorization: Bearer YOUR_ACCESS_TOKEN, Bearer authentication
Authorization: managers approve each trip.
password = os.environ["DB_PASSWORD"]
password = getpass()
const token = process.env.GITHUB_TOKEN; secret = config.oauth2.clientSecret
connect(user=name, password=entered)
password: string;
password: Optional[str] = None
PASSWORD_MIN_LENGTH=12 PASSWORD_FILE=/run/secrets/db max_tokens=4096 id-token: write
secretName: shop-tls-2026
secret: projects/shop/secrets/db-v2
password: op://Shop/db/password
Password: at least 16 characters.
Password: required
The password is stored in 1Password. Passwords: bcrypt. The password is SHA-256 hashed.
| Password | Argon2id |
Keep each password 1Password makes, and pass ISO27001 audits.
Tests must pass: `make e2e`
first pass: 2026-03-01T10:00
The secret is teamwork. Token: ERC20
commit 3f786850e387550fdab836ed7e6dc881de23001b, image@sha256:3f786850e387550fdab836ed7e6dc881de23001b
https://docs.example.com/document/d/1aB_Xk29fLq8ZrT0pWm4NcY7uHs3VbE6dJgK5oQi1AzM/edit
password:\\n  valueFrom:\\nintegrity="sha384-Xk29fLq8ZrT0pWm4NcY7uHs3VbE6dJgK5oQi1AzM"
![coverage](https://ci.example.com/badge.svg?token=GB9EmXk2Lq)
Add the --password flag.
Edit the "passwd:" and "group:" lines.
auth = OAuth1('YOUR_APP_KEY', 'YOUR_APP_SECRET')
Password for new staff: see the welcome mail
Enter the passphrase for user: "Ada Quill"
Passphrase: at least four random words
PIN: 6 digits, such as PIN: 1234. Pin: 2026
PSK: WPA2-Personal
PW: Payroll
Credentials: IAM/OAuth2
password: required|min:8
Token: 2026-03-01T10:00:00Z
Change your password:\\n\\n```\\npasswd\\n```
echo $TOKEN | docker login --password-stdin
hostname:5432:database:username:password and user:password@tcp(db:3306)/shop
https://git.example.com/pull/3/files#diff-5fc3d0a901379a95bc111b86cf0090b03f857edfd0b99a0c15R12
CACHE_KEY=orders-v2 PUBLIC_KEY=Xk29fLq8ZrT0pWm4NcY7uHs3
-----BEGIN PRIVATE KEY-----\\n...\\n-----END PRIVATE KEY-----
It starts with -----BEGIN EC PRIVATE KEY----- and, once rotated, ends with -----END EC PRIVATE KEY-----.
""".strip().split("\n")


def with_line_breaks(form):
    return re.sub(r"(?<!\\)\\n", "\n", form)


@pytest.mark.parametrize("form", SECRETS)
def test_secret_is_masked_whole_and_its_label_stays(form):
    chance, form = random.Random(form), with_line_breaks(form).replace("\\\\n", "\\n")
    for _ in range(20):
        text = re.sub(
            r"\{([ahu])(\d+)\}", lambda n: "".join(chance.choices(ALPHABETS[n[1]], k=int(n[2]))), form
        )
        masked = mask_secrets(re.sub("[«»]", "", text))
        assert masked == re.sub("«.*?»", "[secret masked]", text)
        assert mask_secrets(masked) == masked


@pytest.mark.parametrize("text", [*map(with_line_breaks, NOT_SECRETS)])
def test_placeholders_code_and_prose_stay(text):
    assert mask_secrets(text) == text


def test_cues_are_found_in_any_case_and_inside_each_other():
    found = Cues(["pass", "sshpass", "密码", "absent"]).positions_in("İ SSHPASS 密码 pass")
    assert found == {"sshpass": [2], "pass": [5, 13], "密码": [10]}


def test_secret_that_markup_spells_out_is_masked_in_a_block_and_in_a_link():
    page = parse_page(
        "page.md",
        "Pass**word**: Winter2026\n\n[In](https://a.example/?api&lowbar;key=Xk29fjQp7Lm4)",
        Policy(),
    )
    assert "Password: [secret masked]" in page.fields[0].prose
    assert "Xk29" not in repr(page.fields)


def test_each_secret_is_reported_with_its_line_and_a_header_value_is_known_by_its_key():
    page = parse_page(
        "page.md", "---\nwifi_password: sunflower\n---\nText\n\ntoken=Xk29&#102;Lq8ZrT0pWm4", Policy()
    )
    assert page.header == {"wifi_password": ["[secret masked]"]}
    assert [(finding.kind, finding.line) for finding in page.findings] == [("secret", 2), ("secret", 6)]
    assert "sunflower" not in repr(page) and "ZrT0" not in repr(page)
