"""Random valid values of settings."""

import math

from npr_viewer.settings import kinds

# Values for the kinds that have a grammar of their own, by their syntax in the help.
SAMPLES = {
    "x|y|z[=AT]|quarter|...": ["x", "z", "y=0.25", "1,2,-1", "quarter", "x+y+z", "x;z", "show=0"],
    "A4|letter|WxH": ["A5", "letter-portrait", "120x90"],
    "NAME=VALUE[;...]": ["", "gain=2;tint=1,0.5,0"],
    "NAME[=WEIGHT][;...]": [[], ["happy", "left eye=0.25"]],
    "PARTS": [[], [], [], [0], ["*#1"], ["*", 0]],
    "RULES": [
        [],
        [{"parts": 0, "color": "teal", "line_color": "red", "line_weight": 2, "label": "a, b"}],
        [{"parts": "*", "shading": "cel", "cel.threshold": 0.2}, {"parts": 0, "unlit": True, "cut": False}],
        [{"parts": "*#1", "opacity": 0.5, "toon": {"bands": 2}, "line_weight": 0}],
    ],
    "NOTES": [
        [],
        [{"part": 0, "text": "a <b> & c"}, {"text": "two\nlines", "offset": [3, -2]}, {"kind": "numeral"}],
        [{"kind": "measure", "at": ["0%", "0%", "0%"], "to": ["100%", 0, "50%"]}, {"part": "*#1"}],
        [{"kind": "detail", "part": 0}, {"kind": "arrow", "part": 0, "direction": [0, 1, 0], "text": "up"}],
    ],
    "DRAWN:REAL|fit": ["1:2", "5:1", "1:50"],
    "N[.N]": [1, "2", "2.10"],
}


def random_value(kind, random):
    """As a TOML file would give it. The ends of a range come up often."""
    match kind:
        case kinds.Unless():
            return kind.word if random.random() < 0.2 else random_value(kind.kind, random)
        case kinds.Number():
            low, high = (
                limit if math.isfinite(limit) else math.copysign(3, limit) for limit in (kind.low, kind.high)
            )
            value = random.choice(
                [low, high, *(low + (high - low) * random.random() ** power for power in (1, 2, 6))]
            )
            return round(value) if isinstance(kind, kinds.Integer) else value
        case kinds.Numbers():
            count = random.randint(kind.least, max(kind.least, min(kind.most, 4)))
            return [random_value(kind.each, random) for _ in range(count)]
        case kinds.Several() if kind.syntax not in SAMPLES:
            return [random_value(kind.each, random) for _ in range(random.randint(1, min(kind.most, 4)))]
        case kinds.Size():
            return f"{random.randint(1, 120)}x{random.randint(1, 120)}"
        case kinds.Switch():
            return random.random() < 0.5
        case kinds.Choice():
            return random.choice(kind.words)
        case kinds.Color():
            return random.choice(["teal", "#12345678", "transparent", [random.random() for _ in range(3)]])
        case kinds.Angles():
            return random.choice([*kind.names, [random.uniform(-400, 400), random.uniform(-100, 100)]])
    return random.choice(SAMPLES.get(kind.syntax, ['a "naïve" name']))
