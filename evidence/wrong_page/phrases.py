"""The words on pages that are shown in place of the one asked for.

The patterns are matched against folded text, which has no capitals and no accents.
"""

import re


def _any_of(*alternatives: str) -> re.Pattern[str]:
    return re.compile("|".join(alternatives), re.MULTILINE)


def _last_segment(words: str) -> re.Pattern[str]:
    """Matches a path whose last segment has only these words."""
    return re.compile(rf"/(?:(?:{words})[-_]?){{1,5}}(?:\.[a-z]+)?/?$")


# These identify a bot challenge anywhere on a short page.
CHALLENGE = _any_of(
    r"checking (?:your browser|if the site connection|the site connection)",
    r"enable javascript and cookies to continue|unusual traffic from|pardon our interruption",
    r"press (?:&|and) hold to confirm|incapsula incident|ddos[- ]guard|ddos protection by",
    r"(?:verifying|validating) your browser|your request is being verified",
    r"review the security of your connection|performing security verification",
    r"the requested url was rejected|access to this page has been denied",
    r"^(?:just a moment|attention required|access denied)(?:[.!]*$|! \|)",
    r"^(?:vercel )?security checkpoint$|^(?:human|bot|browser) (?:verification|check)$",
    r"click the button below to continue shopping|^you are now in line|^waiting room powered by",
    r"^(?:client|robot) challenge(?: screen)?$|^(?:sorry, )?you have been blocked",
)
# A contact form asks these too, but further down and beside its other fields.
OPENING_CHALLENGE = _any_of(
    r"(?:verify|verifying|confirm|prove|check|checking|(?:make|making) sure)(?: that)? "
    r"you(?: are|'re) (?:a |not a )?(?:human|robot|bot)\b(?!.*\d)",
    r"are you a (?:human|robot|bot)\b|complete the (?:security check|captcha)",
    r"(?:sie|du) (?:ein mensch|kein (?:ro)?bot(?:er)?) (?:sind|bist)",
    r"vous (?:etes (?:un )?humain|n'etes pas un robot)",
    r"que (?:eres|usted es) (?:un (?:ser )?)?humano|que no eres un robot",
    r"(?:sei|essere) (?:un (?:essere )?)?umano|que voce e (?:um )?humano|dat u een mens bent",
    r"вы не робот|что вы человек|人間であることを|ロボットではない|您是真人|人机验证",
)

NOT_FOUND = _any_of(
    r"^(?:(?:error|oops|http|fehler|erreur|errore?)\W*)?404(?:\W*(?:error|page))?\W*$",
    r"^(?:\w+\W+)?(?:404\W+)?not found\W*(?:404\W*)?$|^cannot get /",
    r"\b(?:page|url|route)\b.{0,40}?"
    r"(?:not (?:be )?found|(?:n't|not|cannot) be found|(?:n't|not|no longer) exists?\b"
    r"|wasn't found|(?:is|has gone|went) missing|(?:no longer|not|n't) (?:available|here))",
    r"(?:n't|not|cannot|unable to)(?: seem to)? (?:find|locate) (?:the|that|this|your) "
    r"(?:requested )?page|\bno such page\b|^nothing (?:to see )?here\W*$",
    r"\bpage\b.{0,40}?(?:(?:seems|appears) to be missing|(?:has|have) been (?:re)?moved|is gone)",
    r"\b(?:product|item|article|post|listing) (?:\w+ ){0,5}(?:no longer (?:available|exists)"
    r"|not (?:be )?found|(?:n't|not) exist)",
    r"(?:looks like|seems|think) (?:you're|you are|you got) lost|link (?:you followed )?"
    r"(?:may be|might be|is) broken|nothing (?:\w+ ){0,2}at this (?:address|location|url)",
    r"seite.{0,40}(?:nicht gefunden|(?:existiert|gibt es) (?:leider )?nicht)",
    r"page.{0,40}(?:introuvable|non trouvee|n'existe (?:pas|plus))",
    r"pagina.{0,40}(?:no encontrada|no existe|non trovata|non esiste|nao (?:foi )?encontrada"
    r"|niet gevonden|bestaat niet)|no se (?:ha )?encontr\w+ la pagina",
    r"nie znaleziono strony|strona nie (?:istnieje|zostala znaleziona)|stranka nenalezena",
    r"stranica nije pronađena|sidan (?:hittades inte|kunde inte hittas)|siden (?:blev|ble) ikke fu",
    r"sayfa bulunamadı|страница не наидена|сторінку не знаидено",
    r"ページが見つかり|ページは見つかり|页面不存在|页面未找到|找不到.{0,4}[页頁]",
    r"페이지를 찾을 수 없",
    r"صفحه.{0,20}(?:یافت|پیدا) نشد|الصفحه غیر موجوده",
)
NOT_FOUND_ADDRESS = _last_segment(
    r"(?:page[-_]?|error[-_]?)?(?:404|not[-_]?found)(?:[-_]?page|[-_]?error)?"
)

ERROR = _any_of(
    r"application error|(?:unhandled|uncaught|unexpected) (?:\w+ )?(?:error|exception)",
    r"something(?: has|'s)? (?:went|gone) wrong|an (?:\w+ )?(?:error|exception) (?:has )?occurred",
    r"internal server error|bad gateway|service (?:is )?(?:temporarily )?unavailable",
    r"error establishing a database connection|there has been a critical error",
    r"(?:down|closed|unavailable) for (?:scheduled )?maintenance|(?:under|undergoing) maintenance",
    r"^(?:fatal |runtime |build |server |network )?error\W*(?:\d{3})?$|^fatal error:",
    r"\b(?:type|reference|syntax|chunkload)error\b|^\[plugin:|failed to compile",
    r"compiled with problems|^(?:failed|unable) to (?:load|fetch)|^(?:we )?could(?:n't| not) load",
    r"hit a snag|please try again (?:later|in a)|be (?:right )?back (?:online )?(?:shortly|soon)",
    r"we'll be right back|session (?:has )?(?:expired|timed out)|^you(?: are|'re) offline",
    r"(?:account|site|website|domain|store) (?:has been |is )?(?:suspended|expired|parked)",
    r"(?:site|store|shop) is (?:currently|temporarily) (?:unavailable|closed|down|offline)",
    r"^welcome to nginx|^it works!$|default (?:web ?site )?page|(?:site|deployment) not found",
    r"(?:not |n't |un)available in your (?:region|country|location|area)",
    r"ein fehler ist aufgetreten|etwas ist schief ?gelaufen|wartungs(?:modus|arbeiten)",
    r"une erreur (?:est survenue|s'est produite)|site en maintenance",
    r"algo (?:salio|ha ido) mal|(?:ha ocurrido|se ha producido) un error|ocorreu um erro",
    r"si e verificato un errore|er is (?:iets misgegaan|een fout opgetreden)",
    r"что-то пошло не так|エラーが発生しました|发生错误|오류가 발생",
)
ERROR_ADDRESS = _last_segment(r"(?:page[-_]?)?5\d\d|internal|server|errors?|maintenance")

APOLOGY = _any_of(r"^(?:o+ps|who+ps|uh[- ]?oh|oh no|sorry|hmm+|hoppla|o?ups)\b")
# What a part of a page shows when a request of its own has failed.
FAILED_REQUEST = _any_of(
    r"\b(?:could ?n.?t|could not|unable to|failed|unavailable|try again|error|undefined|nan|fehler"
    r"|erreur)\b|^\W*$"
)
UNFILLED = re.compile(r"\{\{[^{}]{1,80}\}\}")

# A whole line that says only that something is loading.
LOADING = _any_of(
    r"^(?:loading|fetching)(?:,? [\w']+){0,4} ?(?:\.{2,}|\d+ ?%)$|^loading(?: \w+)?\.?$",
    r"^(?:loading\W+)?(?:please wait|one moment(?:,? please)?|just a sec(?:ond)?)\W*$",
    r"^(?:hang tight\W*)?(?:we're )?getting (?:things|everything) ready\W*$|^hang tight\W*$",
    r"^(?:\w+ )?(?:wird geladen|werden geladen|ladt|laden|chargement(?: en cours)?|cargando"
    r"|caricamento(?: in corso)?|carregando|загрузка|読み込み中|加载中|로딩 ?중)[. ]*$",
)

# A page that says this and has a password field is a sign-in wall, whatever its address.
PASSWORD_WALL = _any_of(
    r"password[- ]protected|protected (?:page|site|content)|^protected:|store password",
    r"opening soon|coming soon",
    r"(?:site|store|page|content|area) is (?:private|locked|protected)",
    r"passwortgeschutzt|protegee? par (?:un )?mot de passe|protegid[oa] (?:con|por) contrasena",
)
FOLDED_PASSWORD = _any_of(r"^enter (?:store )?using (?:a )?password")
SIGN_IN_HEADING = _any_of(
    r"^(?:please )?(?:sign|log)[ -]?in(?:\W*$| (?:to|with|or)\b)|^welcome back\W*$",
    r"^(?:anmelden|anmeldung|einloggen|connexion|se connecter|inicia?r? sesion|inloggen)$",
)
SIGN_IN = _any_of(
    r"\b(?:sign|log)[ -]?(?:in|on)\b|authentication required|welcome back",
    r"\b(?:anmeld(?:en|ung)|einloggen|connexion|se connecter|inicia?r? sesion|accedi|entrar)\b",
    r"\binloggen\b|воити|вход|ログイン|登录|로그인|ورود",
)
# These ask for a sign-in even where the page has no field to type in.
SIGN_IN_DEMAND = _any_of(
    r"\b(?:sign|log)[ -]?in to (?:continue|view|see|access)|(?:authentication|login) required",
    r"(?:must|need to) (?:be )?(?:sign|logg?)(?:ed)?[ -]?in",
    r"(?:page|content|area) is (?:only )?for (?:\w+ )?(?:members|subscribers)|^members only\W*$",
    r"(?:n't|not) (?:have (?:permission|access)|authori[sz]ed|allowed) to (?:view|see|access|this)",
)
SIGN_IN_ADDRESS = _any_of(
    r"(?<![a-z])(?:(?:sign|log)[-_]?(?:in|on)|o?auth(?:2|orize|enticate)?|sso|saml|password"
    r"|sessions?/new|anmeld(?:en|ung)|connexion)(?![a-z])",
)
SIGN_IN_PAGE = _last_segment(r"(?:wp-)?(?:sign|log)[-_]?(?:in|on)|password|anmelden|connexion")
# Pages that have a password field of their own.
ACCOUNT_ADDRESS = _any_of(
    SIGN_IN_ADDRESS.pattern,
    r"login|sign[-_]?up|regist|join|passw|lock[-_]?screen|account|konto|compte|cuenta|inscri",
)

# A control with these words leaves the overlay or the page, and does not show what lies under it.
LEADS_AWAY = _any_of(
    SIGN_IN.pattern,
    r"sign ?up|subscribe|register|create (?:an )?account|upgrade|unlock|get access|forgot",
    r"reload|refresh|try again|retry|contact|go back|home",
)
