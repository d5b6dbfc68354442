"""Runs checks against a site without writing a checks file."""


def run_checks(evident, site, checks, **arguments):
    """Runs checks, given as a map from name to keys, and returns each one's outcome and detail."""
    entries = [
        {"name": name, **keys, "page": site.url(keys.get("page", "/"))}
        for name, keys in checks.items()
    ]
    result = evident.call("check", {"url": site.url(), "checks": entries, **arguments})
    assert result["state"] == "complete", result
    return {check["name"]: (check["outcome"], check["detail"]) for check in result["checks"]}


def outcomes_of(results):
    return {name: outcome for name, (outcome, _) in results.items()}
