"""Notes about what limited a run, and what the operator could do to get a fuller review."""

from collections.abc import Iterator

from evident.evidence.capture.request_log import FOLDER_NOT_NAMED
from evident.evidence.capture.urls import page_key, short_name
from evident.evidence.report.gap_notes import note_gaps, note_stopped_controls
from evident.evidence.report.second_opinion import list_opinion_gaps
from evident.evidence.run import Run
from evident.evidence.text.normalize import clip, count
from evident.evidence.wrong_page.redirects import find_added_base_path


def list_notes(run: Run) -> tuple[str, ...]:
    """Returns the notes that reports show, which JSON results call `suggestions`."""
    if run.plan.is_for_client:  # The others are about Evident and its settings.
        return (*_note_assumptions(run), *_note_cut_pages(run), *list_opinion_gaps(run))
    crawled = {page.url for page in (run.survey.scouted if run.survey else ()) if page.status}
    return (
        *_note_assumptions(run),
        *([run.search.fallback] if run.search and run.search.fallback else ()),
        *_note_cut_pages(run),
        *_note_unread_pages(run),
        *note_gaps(run.steps, crawled),
        *note_stopped_controls(run.steps),
        *_note_missing_assets(run),
        *_note_unserved_files(run),
        *_note_other_sites(run),
        *list_opinion_gaps(run),
        *_note_no_questions(run),
    )


def _note_assumptions(run: Run) -> Iterator[str]:
    if run.plan.goal_is_remembered:
        yield (
            f"This review follows the site's saved goal, “{clip(run.plan.objective or '', 200)}”. "
            "Ask for a general review to ignore it."
        )
    if run.plan.is_demo:
        who = (
            "by a model and by rules" if run.plan.route else "by rules alone, as there is no model"
        )
        yield f"Mossbook is fictional. It was reviewed {who}, and code decided each check."
    if run.plan.folder and run.steps and (base := find_added_base_path(run.steps[0])):
        yield f"The folder seems to be built for the path {base}/, so it was served there."
    yield from run.verification.doubts if run.verification else ()
    compared = (part for part in (run.verification, run.history) if part)
    yield from dict.fromkeys(note for part in compared for note in part.notes)


def _note_cut_pages(run: Run) -> Iterator[str]:
    if run.search and (cut_short := run.search.cut_short):
        pages = count(len(cut_short), "very long page or PDF", "very long pages or PDFs")
        yield f"Only the start of {pages} was read, such as {clip(short_name(cut_short[0]), 100)}."


def _note_unread_pages(run: Run) -> Iterator[str]:
    read = {page_key(u) for s in run.steps if not s.fault for u in (s.url, s.requested_url)}
    misses = run.survey.misses if run.survey else ()
    for url in run.plan.visit if run.receipt else ():
        if page_key(url) not in read:
            why = next((m.fault.detail for m in misses if page_key(m.url) == page_key(url)), "")
            yield f"{short_name(url)} was asked for and not read. {why}".strip()


def _note_missing_assets(run: Run) -> Iterator[str]:
    requests = run.receipt.traffic.requests if run.receipt else ()
    missing = [r.url for r in requests if r.kind in ("script", "stylesheet") and r.status == 404]
    if missing and not run.plan.is_site_gate:  # Its gates name these, each on its own page.
        advice = " If they are outside this folder, scan the site's top folder."
        lost = count(len(missing), "script or stylesheet was", "scripts and stylesheets were")
        yield (
            f"{lost} not found, such as {clip(short_name(missing[0]), 100)}, so pages may not look "
            f"as they should.{advice if run.plan.folder else ''}"
        )


def _note_unserved_files(run: Run) -> Iterator[str]:
    requests = run.receipt.traffic.requests if run.receipt else ()
    # The crawler requests these two by itself, and no page looks different without them.
    wanted = (request for request in requests if request.kind not in ("robots", "sitemap"))
    if refused := list(dict.fromkeys(r.url for r in wanted if r.code == FOLDER_NOT_NAMED)):
        yield (
            f"{count(len(refused), 'file was', 'files were')} not served, such as "
            f"{clip(short_name(refused[0]), 100)}, because a file target gets only its display "
            "assets and the pages that it links to. To include data files and other pages, name "
            "the folder."
        )


def _note_other_sites(run: Run) -> Iterator[str]:
    for handoff in run.survey.handoffs if run.survey else ():
        if handoff.grant_command:
            yield (
                f"Answers may also be at {clip(handoff.url, 200)}; to include that site, run "
                f"`{handoff.grant_command}`."
            )


def _note_no_questions(run: Run) -> Iterator[str]:
    if run.plan.kind == "scan" and run.receipt and run.search and not run.search.questions:
        # A scan that stopped early may never have chosen its questions.
        cause = "" if run.receipt.fault else ", because the site does not seem to sell anything"
        yield (
            f"No buyers' questions were asked{cause}. To ask your own, scan again with --question "
            "or --questions (in a tool call, `buyer_questions`)."
        )
