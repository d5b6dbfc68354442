"""A plan in the form that `plan.json` and `inspect --full` give it, and conversion to and from it.

Format 1 is one flat record with the fields of every kind of run. Its `objective` holds the label of
a run that has no objective.
"""

from msgspec import Struct
from msgspec.structs import asdict

from evident.evidence import __version__
from evident.evidence.capture.actions import (
    DEFAULT_LOCALE,
    BrowserPlan,
    ColorScheme,
    NetworkMode,
    SourcePlan,
    Viewport,
)
from evident.evidence.capture.budget import Amounts
from evident.evidence.capture.step import COLLECTOR_VERSION
from evident.evidence.history.run_listing import RunKind
from evident.evidence.llm.records import ModelRoute, SearchService
from evident.evidence.run_plan import Brand, Plan
from evident.evidence.run_specs import (
    BrowseSpec,
    ChecksFileSpec,
    CompetitorSpec,
    DemoSpec,
    ImageComparisonSpec,
    ObserveSpec,
    PageGateSpec,
    PageSetup,
    ReplaySpec,
    RunSpec,
    SavedTestSpec,
    ScanSpec,
    SiteGateSpec,
    TurnSpec,
    VisibilitySpec,
)
from evident.evidence.verify.records import FileCheck

FORMAT = 1


class StoredPlan(Struct, frozen=True, kw_only=True):
    """What the run was asked to do. A field that its kind does not use has the default value."""

    format: int = FORMAT
    version: str = __version__
    run_id: str
    kind: RunKind
    created_at: str
    url: str
    folder: str | None = None
    moved_from: str | None = None
    objective: str | None
    limits: Amounts
    viewport: Viewport | None = None
    mobile: bool = False
    network: NetworkMode = "strict"
    color_scheme: ColorScheme = "light"
    locale: str = DEFAULT_LOCALE
    keeps_choices: bool = False
    buyer_questions: tuple[str, ...] = ()
    visit: tuple[str, ...] = ()
    wants_context: bool = False
    wants_second_opinion: bool = False
    route: ModelRoute | None = None
    script: BrowserPlan | SourcePlan | None = None
    collector: int = COLLECTOR_VERSION
    goal_is_remembered: bool = False
    audience: str | None = None
    baseline: str | None = None
    test_id: str | None = None
    change_context: str = ""
    checks: tuple[FileCheck, ...] = ()
    compared: tuple[str, ...] = ()
    against: str | None = None
    is_site_gate: bool = False
    series: str | None = None
    prompts: tuple[str, ...] = ()
    models: tuple[str, ...] = ()
    samples: int = 0
    search: SearchService = "off"
    is_demo: bool = False
    brand: Brand = Brand()


def flatten_plan(plan: Plan) -> StoredPlan:
    fields = {**asdict(plan), **asdict(plan.spec), **asdict(plan.setup)}
    fields |= {
        "kind": plan.kind,
        "objective": plan.subject,
        "wants_second_opinion": plan.wants_second_opinion,
        "is_demo": plan.is_demo,
        "is_site_gate": plan.is_site_gate,
    }
    return StoredPlan(**{n: fields[n] for n in StoredPlan.__struct_fields__ if n in fields})


def restore_plan(stored: StoredPlan) -> Plan:
    fields = asdict(stored)
    fields["setup"] = PageSetup(**{name: fields[name] for name in PageSetup.__struct_fields__})
    fields["label"] = stored.objective
    spec_type = _identify_spec(stored)
    fields["spec"] = spec_type(**{name: fields[name] for name in spec_type.__struct_fields__})
    return Plan(**{name: fields[name] for name in Plan.__struct_fields__ if name in fields})


def _identify_spec(stored: StoredPlan) -> type[RunSpec]:
    match stored.kind:
        case "scan":
            return ScanSpec
        case "competitor":
            return CompetitorSpec
        case "visibility":
            return VisibilitySpec
        case "browse":
            return BrowseSpec
        case "observe":
            return ObserveSpec
        case "verify" if stored.is_demo:
            return DemoSpec
        case "verify":
            return SavedTestSpec if stored.test_id else ReplaySpec
        case "check":
            return ChecksFileSpec
        case "gate" if stored.is_site_gate:
            return SiteGateSpec
        case "gate":
            return ImageComparisonSpec if stored.compared else PageGateSpec
        case "turn":
            return TurnSpec
