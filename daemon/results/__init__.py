"""The types of what calls return. Their field names are promises to other people's programs.

The CLI imports these modules, so they import only records: no actor, no anyio and no rule.
"""
