"""Tells a request from a prompt that asks for nothing."""

# A slash command, or the tags in which hosts wrap what no person typed.
_NOT_A_REQUEST = r"/[\w:.-]+(?:\s|$)|<(?:task|system|command|local-command|bash|subagent|turn)[-_][\w-]+>"
_ACKNOWLEDGEMENTS = (
    "ok okay k y n yes yep yeah no nope sure fine good great thanks thank you please "
    "continue proceed go on ahead do it that done stop retry try again lgtm sounds looks"
)
_LONGEST_ACKNOWLEDGEMENT = 60


def asks_for_nothing(prompt: str) -> bool:
    prompt = prompt.strip()
    if prompt.startswith(("/", "<")):
        import re  # it takes longer to load than the rest of the hook

        if re.match(_NOT_A_REQUEST, prompt):
            return True
    if len(prompt) > _LONGEST_ACKNOWLEDGEMENT:
        return False
    words = "".join(letter if letter.isalnum() else " " for letter in prompt).lower().split()
    return set(words) <= set(_ACKNOWLEDGEMENTS.split())
