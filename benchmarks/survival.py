"""Accuracy and speed of the rule judge: python benchmarks/survival.py [--errors] [SET.jsonl ...]"""

import argparse
import json
import time
from collections import Counter
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from compactwatch.rules.judge import Summary

ROOT = Path(__file__).resolve().parent.parent
SHARED = [ROOT.parent / "shared/rules/survival-dev.jsonl", ROOT.parent / "shared/real/survival-real.jsonl"]
Case = dict[str, Any]


def load(path: Path) -> list[Case]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines() if line.strip()]


def score(name: str, cases: list[Case], errors: bool) -> None:
    counts: Counter[tuple[str, str]] = Counter()
    for case in cases:
        summary = Summary(case["summary"])
        for rule in case["rules"]:
            judgement = summary.judge(rule["text"])
            counts[rule["label"], judgement.verdict] += 1
            if errors and judgement.verdict != rule["label"]:
                print(f"  {rule['label']} called {judgement.verdict}: {rule['text']}")
                print(
                    f"      {judgement.reason} | {(judgement.evidence or rule.get('evidence') or '')[:200]}"
                )

    def share(labels: str, verdicts: str) -> str:
        rows = {pair: n for pair, n in counts.items() if pair[0] in labels.split()}
        part, whole = sum(n for pair, n in rows.items() if pair[1] in verdicts.split()), sum(rows.values())
        return f"{part}/{whole} ({part / (whole or 1):.0%})"

    others = "weakened contradicted lost"
    right = sum(n for (label, verdict), n in counts.items() if label == verdict)
    print(
        f"{name}: false kept {share(others, 'kept')}, recognised {share('kept', 'kept')}, "
        f"false alarm {share('kept', 'lost contradicted')}, unknown {share(f'kept {others}', 'unknown')}, "
        f"exact {right / (counts.total() or 1):.0%}"
    )


def speed(cases: list[Case]) -> None:
    rules = list(dict.fromkeys(rule["text"] for case in cases for rule in case["rules"]))
    text = " ".join("\n".join(case["summary"] for case in cases).split(" ")[:2000])
    start = time.process_time()
    summary = Summary(text)
    for rule in islice(cycle(rules), 200):
        summary.judge(rule)
    print(f"200 rules, one summary of 2,000 words, cold: {time.process_time() - start:.2f} s")
    short = [case for case in cases if len(case["summary"].split()) < 500] or cases
    for name, fresh in (("sentences recur", False), ("every line new", True)):
        session = [
            (case["summary"].replace("\n", f" x{n}\n") if fresh else case["summary"], case["rules"])
            for n, case in enumerate(islice(cycle(short), 400))
        ]
        start = time.process_time()
        for text, labelled in session:
            summary = Summary(text)
            for entry in islice(cycle(labelled), 10):
                summary.judge(entry["text"])
        print(f"400 summaries, 10 rules each, {name}: {time.process_time() - start:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sets", nargs="*", type=Path)
    parser.add_argument("--errors", action="store_true", help="list each verdict that differs from its label")
    args = parser.parse_args()
    paths = args.sets or [*filter(Path.exists, SHARED), *sorted(ROOT.glob("fixtures/rules/survival-*.jsonl"))]
    sets = {path.stem: load(path) for path in paths}
    speed([case for cases in sets.values() for case in cases])
    for name, cases in sets.items():
        score(name, cases, args.errors)
    if held_out := [case for name, cases in sets.items() if "heldout" in name for case in cases]:
        score("held out, together", held_out, errors=False)


if __name__ == "__main__":
    main()
