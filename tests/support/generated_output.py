"""Seeded, made-up terminal output."""

WORDS = ["a", "word", "two words ", "x" * 23, "café", "─│┌", "日本語", "✅", "한"]
CLUSTERS = ["e\u0301", "❤\ufe0f", "👩\u200d💻", "🇯🇵", "👍🏽", "1\ufe0f\u20e3"]
SGR = ["", "0", "1", "2", "3", "4", "7", "9", "22", "24", "27", "31", "39", "92", "4:3", "21", "53", "1;4;35"]
SGR += ["38;5;200", "38;2;1;2;3", "38:2::9:8:7", "58:5:4", "59"]
BACKGROUNDS = ["44", "49", "103", "48;5;17", "48;2;4;5;6"]
SIMPLE = ["\r", "\n", "\r\n", "\r\n", "\b", "\t", "\x1b7", "\x1b8", "\x1bD", "\x1bE", "\x1bM", "\x1bH"]
RARE = [
    "\x1b(0lqk\x1b(B.",
    "\x1b)0\x0ex\x0f.",
    "\x1b[C\x1b[2Z",
    "\x1b[4h",
    "\x1b[4l",
    "\x1b[4l",
    "\x1b[r",
    "\x1b[C\x1b[0g",
    "\x1b[s",
    "\x1b[u",
]
RARE += [f"\x1b[m\x1b[?{mode}{switch}" for mode in (6, 25, 47, 1047, 1049) for switch in "hl"]
RARE += ["\x1b[?7lno wrap here 表\x1b[?7h\r"]
STRINGS = [
    "\x1b]0;title\a",
    "\x1b]8;;https://example.com\x1b\\",
    "\x1b]8;;\a",
    "\x1bP$qm\x1b\\",
    "\x1b_Gi=1\x1b\\",
]
STRINGS += ["\x1b[6n", "\x1b[>4;2m", "\x1b[<u", "\x1b[?2026h", "\x1b[?2026l", "\x1b[2\bC", "\x1b[3\x18"]


def token(random, columns, lines, words=WORDS + CLUSTERS):
    makers = {
        lambda: random.choice(words): 10,
        lambda: random.choice(SIMPLE): 5,
        lambda: f"\x1b[{random.choice(SGR + BACKGROUNDS)}m": 3,
        lambda: f"\x1b[{random.randint(0, lines + 1)};{random.randint(0, columns + 1)}H": 2,
        lambda: f"\x1b[{random.choice(['', 1, 2, 3, 50])}{random.choice('@ABCDEFGILMPSTX`abde')}": 4,
        lambda: f"\x1b[{random.choice(['', 0, 1, 2])}{random.choice('JKK')}": 1,
        lambda: f"\x1b[{random.randint(0, lines)};{random.randint(0, lines + 1)}r": 0.4,
        lambda: random.choice(RARE): 1,
        lambda: random.choice(STRINGS): 1,
    }
    return random.choices(list(makers), list(makers.values()))[0]()


def tokens(random, columns, lines, count, **options):
    return [token(random, columns, lines, **options) for _ in range(count)]


def log_lines(random, count):
    """What `cat` or a build prints: text, tabs and colours."""
    parts = [*WORDS, *WORDS, *CLUSTERS, "\t", *(f"\x1b[{sgr}m" for sgr in SGR)]
    if random.random() < 0.2:
        parts += [f"\x1b[{sgr}m" for sgr in BACKGROUNDS]
    ending = random.choice(["\r\n", "\r\r\n"])
    return "".join("".join(random.choices(parts, k=random.randint(0, 6))) + ending for _ in range(count))


def cut(random, data, pieces):
    points = sorted(random.choices(range(len(data) + 1), k=pieces - 1))
    return [data[start:end] for start, end in zip([0, *points], [*points, len(data)], strict=True)]
