"""The passages of the docs that list the reading options, the diagnostic codes and the statuses."""

from maintenance.markdown import markdown_table
from rocarc.cli.output import EXIT_STATUSES
from rocarc.diagnostic_codes import CODES_BY_SUBJECT
from rocarc.reading.options import OPTIONS, OPTIONS_BY_FUNCTION, Option, flag_of


def reading_options() -> str:
    """Tabulate each reading option as a keyword and as a flag."""
    rows = []
    for keyword, option in OPTIONS.items():
        flag = f"{flag_of(keyword)} {option.placeholder}".rstrip()
        if option.kind == "texts":
            flag += " ..."
        rows.append([f"`{keyword}`", f"`{flag}`", _meaning(keyword, option)])
    return markdown_table(["keyword", "flag", "meaning"], rows)


def diagnostic_codes() -> str:
    """Tabulate every code, under a heading for its subject."""
    sections = []
    for subject, codes in CODES_BY_SUBJECT.items():
        rows = ([f"`{name}`", code.kind, code.meaning] for name, code in codes.items())
        sections.append(f"### {subject}\n\n{markdown_table(['code', 'kind', 'meaning'], rows)}")
    return "\n\n".join(sections)


def exit_statuses() -> str:
    """Tabulate the command's exit statuses."""
    return markdown_table(["status", "meaning"], EXIT_STATUSES.items())


def _meaning(keyword: str, option: Option) -> str:
    """Return an option's help, with the formats and the functions to which it is limited."""
    sentences = [option.help]
    if option.formats:
        sentences.append(f"It concerns {' or '.join(option.formats)}.")
    others = [f"`{name}`" for name, taken in OPTIONS_BY_FUNCTION.items() if keyword not in taken]
    if others:
        sentences.append(f"It is refused by {', '.join(others)}.")
    return " ".join(sentences)


PASSAGES = (reading_options, diagnostic_codes, exit_statuses)
