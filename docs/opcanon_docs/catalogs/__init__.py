"""The gettext catalogs: what goes into them, reading and updating them, and their checks."""
