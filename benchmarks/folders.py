"""Generated folders, whose words follow each other as they do in a real one."""

import random
import re
from itertools import pairwise

SHAPES = ("nested", "flat", "deep", "one huge page", "CJK")


class Writer:
    def __init__(self, source, seed=0):
        text = " ".join(path.read_text("utf-8") for path in sorted(source.rglob("*.md")))
        self.words = re.findall(r"(?<!\S)[A-Za-z]+(?=[\s.,])", text)
        self.next_words = {}
        for word, following in pairwise([*self.words, self.words[0]]):
            self.next_words.setdefault(word, []).append(following)
        self.chance = random.Random(seed)

    def sentence(self, shape, length=14):
        if shape == "CJK":
            return (
                "".join(chr(0x4E00 + int(self.chance.random() ** 3 * 3000)) for _ in range(2 * length)) + "。"
            )
        words = [self.chance.choice(self.words)]
        while len(words) < length:
            words.append(self.chance.choice(self.next_words[words[-1]]))
        return " ".join(words).capitalize() + "."

    def write(self, root, shape, count):
        """Pages of three sections and about 1,200 bytes. Returns one's path and some text of it."""
        for number in range(count):
            folder = {"flat": "", "deep": "".join(f"d{digit}/" for digit in f"{number % 512:020b}")}
            path = folder.get(shape, f"area-{number % 12}/team-{number // 600}/") + f"page-{number}.md"
            if shape == "one huge page":
                path = "everything.md"
            texts = [" ".join(self.sentence(shape) for _ in range(4)) for _ in range(3)]
            sections = "".join(f"## {self.sentence(shape, 3)[:-1]}\n\n{text}\n\n" for text in texts)
            (root / path).parent.mkdir(parents=True, exist_ok=True)
            with (root / path).open("a", encoding="utf-8") as page:
                page.write(f"# {self.sentence(shape, 3)[:-1]}\n\n{sections}See [[page-{number // 2}]].\n\n")
        return path, texts[0][:70]
