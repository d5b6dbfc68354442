"""Loads the operator's name, logo and link for a report."""

import base64
from pathlib import Path

from evident.daemon.settings.schema import LOGO_TYPES, Settings
from evident.evidence.run_plan import Brand

_LARGEST_LOGO = 512 * 1024


def load_brand(settings: Settings) -> Brand:
    """Returns the brand. If the logo cannot be used, the brand says why, and the run goes on."""
    link = settings.cta_url if settings.show_evident_cta else ""
    if not settings.brand_logo:
        return Brand(settings.brand_name, link)
    path = Path(settings.brand_logo)
    try:
        if path.stat().st_size <= _LARGEST_LOGO and path.is_file():
            content = base64.b64encode(path.read_bytes()).decode()
            logo = f"data:{LOGO_TYPES[path.suffix.lower()]};base64,{content}"
            return Brand(settings.brand_name, link, logo)
        cause = f"it is not a file of {_LARGEST_LOGO // 1024} KB or less"
    except OSError as error:
        cause = str(error.strerror).lower()
    trouble = f"The report has no logo, as brand_logo ({path.name}) could not be used: {cause}."
    return Brand(settings.brand_name, link, trouble=trouble)
