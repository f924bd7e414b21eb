"""`ccsm sleep` and `ccsm doctor`."""

from ccsm_tui.cli.common import Parser, print_json, request
from ccsm_tui.text import one_line

_MARKS = {"ok": "✓", "note": "·", "problem": "✗"}


def run_sleep(words: list[str]) -> None:
    parser = Parser("sleep", session=True)
    parser.add_argument("--force", action="store_true", help="even if it is busy or holds a draft")
    options = parser.parse_args(words)
    request("sleep", session=options.session, force=options.force)


def run_doctor(words: list[str]) -> int:
    parser = Parser("doctor", as_json=True)
    parser.add_argument("session", nargs="?", help="its index or name; with none, the installation is checked")
    options = parser.parse_args(words)
    if options.session is None:
        return _check_installation(options.json)
    verdict = request("explain", session=options.session)
    if options.json:
        print_json(verdict)
        return 0
    row = verdict["row"]
    facts = {"asking": row["asking"], "because": verdict["because"], **verdict["evidence"]}
    facts["queued prompts"] = row["queued"] and f"{row['queued']}; {row['held'] or 'the first is on its way'}"
    print(one_line(f"{row['index']} {row['name']} ({row['cli']}) is {row['status']}"))
    print(*(one_line(f"  {name:<16}{value}") for name, value in facts.items() if value), sep="\n")
    return 0


def _check_installation(as_json: bool) -> int:
    from ccsm_tui.cli.checks import all_findings

    findings = all_findings()
    if as_json:
        print_json([finding._asdict() for finding in findings])
    for finding in () if as_json else findings:
        print(one_line(f"{_MARKS[finding.level]} {finding.topic:<12}{finding.text}"))
        if finding.fix:
            print(one_line(f"{'':<14}fix: {finding.fix}"))
    return int(any(finding.level == "problem" for finding in findings))
