"""Building the site. This part needs the docs extra."""
