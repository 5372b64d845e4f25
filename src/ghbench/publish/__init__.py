"""Makes the pages, builds the site, commits the docs and deploys."""
