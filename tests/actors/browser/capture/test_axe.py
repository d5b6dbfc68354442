"""The audit's use of axe-core."""

from evident.actors.browser import probe

AUDIT = """async () => {
  const run = axe.run;
  let results;
  axe.run = async (...values) => (results = await run(...values));
  await evident("runAxe", { selector: "", contrast: 4.5, most_text: 10 });
  const { passes, violations, incomplete, inapplicable } = results;
  return [[...passes, ...violations, ...incomplete, ...inapplicable].map(({ id }) => id), axe.getRules()];
}"""


def test_every_rule_of_level_a_or_aa_is_run(viewer):
    viewer.set_content("<title>Shop</title><h1>Shop</h1>")
    viewer.evaluate(probe.axe_source())
    viewer.evaluate(probe.bundle_probes())
    ran, rules = viewer.evaluate(AUDIT)
    levels = {f"wcag2{version}{level}" for version in ("", "1", "2", "3") for level in ("a", "aa")}
    required = {rule["ruleId"] for rule in rules if levels & set(rule["tags"])}
    assert "label-content-name-mismatch" in required
    assert required - set(ran) == set()
