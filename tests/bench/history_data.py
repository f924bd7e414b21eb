"""A seeded history of all three CLIs, shaped like a real one.

Sizes are log-normal, so most conversations are small and a few hold much of the data. Most bytes are tool
output and the CLIs' own instructions. Words follow Zipf's law over a vocabulary of 40,000.
"""

import itertools
import os
import random
import time
import uuid

from tests.history.writers import Claude, Codex, Copilot

_COMMON = """the to a and of in is it that for this with I you on not be we can now will as from if so are but
    file test function error should when all let me add use run fix check code change need return value new
    config server request data type build update method class import module call user default path list because
    parser token cache query database migration handler session timeout retry schema endpoint payload commit"""
_VERBS = "Fix Add Refactor Debug Explain Migrate Review Remove Profile Document"
_TOPICS = """authentication billing webhook scheduler pagination checkout dashboard exporter logging search upload
    notifications permissions onboarding invoices telemetry deployment translations caching throttling"""
_SYLLABLES = [first + vowel + last for first in "bcdfghklmnprstvw" for vowel in "aeiou" for last in ("", "n", "r", "s")]
_PROJECTS = 60


class Prose:
    def __init__(self, chance):
        self.chance = chance
        invented = ("".join(chance.choices(_SYLLABLES, k=chance.randint(2, 4))) for _ in range(40_000))
        self.vocabulary = [*_COMMON.split(), *_TOPICS.split(), *invented]
        weights = list(itertools.accumulate(1 / (rank + 2.7) for rank in range(len(self.vocabulary))))
        self._words = chance.choices(self.vocabulary, cum_weights=weights, k=3_000_000)
        self._output = "\n".join(f'{n:>4}\t    {self.name()} = {self.name()}("{self.words(3)}")' for n in range(9000))

    def words(self, count):
        start = self.chance.randrange(len(self._words) - count)
        return " ".join(self._words[start : start + count])

    def name(self):
        return self.words(2).replace(" ", "_")

    def length(self, median):
        return 1 + min(20 * median, int(self.chance.lognormvariate(0, 0.9) * median))

    def prompt(self):
        return self.words(self.length(18)).capitalize() + self.chance.choice("?..")

    def answer(self):
        points = "\n".join(f"- **{self.words(2)}**: {self.words(12)} `{self.name()}`" for _ in range(self.length(1)))
        code = f"```python\ndef {self.name()}():\n    return {self.name()}(42)\n```\n\n" * (self.chance.random() < 0.3)
        aside = self.chance.choices(["", f" — {self.words(5)}", " 解析器の設計を見直しました。"], [70, 28, 2])[0]
        return f"{self.words(self.length(30)).capitalize()}{aside}.\n\n{points}\n\n{code}{self.words(10)}."

    def output(self, length):
        start = self.chance.randrange(len(self._output) - length)
        return self._output[start : start + length]


def converse(writer, prose, size):
    """Add turns until the transcript has about that many bytes. Returns how many characters were said."""
    chance, said = prose.chance, 0
    writer.instructions(prose.output(min(25_000, size // 3)))
    while not said or writer.size < size:
        texts = [prose.prompt()]
        writer.user(texts[0])
        for _ in range(prose.length(3)):
            if writer.size > size:
                break
            if chance.random() < 0.4:
                texts.append(prose.words(prose.length(10)).capitalize() + ".")
                writer.agent(texts[-1])
            writer.edit(f"{writer.cwd}/src/{prose.name()}.py", prose.output(prose.length(1000)))
        texts.append(prose.answer())
        writer.tokens = min(190_000, 15_000 + writer.size // 12)
        writer.agent(texts[-1])
        said += sum(map(len, texts))
        if len(writer.lines) > 2000:
            writer.save()
    writer.save()
    return said


def generate(home, conversations, megabytes, seed=1):
    """Returns the writers, and the share of the bytes that is what the user and the agent said."""
    chance = random.Random(seed)
    prose, now = Prose(chance), time.time()
    folders = [home / "src" / f"{chance.choice(_TOPICS.split())}-{prose.vocabulary[n + 500]}" for n in range(_PROJECTS)]
    shares = [chance.lognormvariate(0, 1.2) for _ in range(conversations)]
    writers, said, scale = [], 0, megabytes * 1e6 / sum(shares)
    for share in shares:
        kind = chance.choices([Claude, Codex, Copilot], [60, 25, 15])[0]
        guid, when = str(uuid.UUID(int=chance.getrandbits(128), version=4)), now - 3600 - chance.random() ** 2 * 2e7
        branch = chance.choice(["main", f"feat/{chance.choice(_TOPICS.split())}"])
        writer = kind(home, folders[int(chance.random() ** 2 * _PROJECTS)], guid, when, branch)
        writer.title(f"{chance.choice(_VERBS.split())} {chance.choice(_TOPICS.split())} {prose.words(3)}")
        said += converse(writer, prose, int(share * scale))
        os.utime(writer.path, (writer.when, writer.when))
        writers.append(writer)
    return writers, said / sum(writer.size for writer in writers)
