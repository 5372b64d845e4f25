"""`ghbench publish`."""

from ghbench.app.publish import publish
from ghbench.app.site_places import DEFAULT_SITE
from ghbench.cli.declaration import Command, Option
from ghbench.cli.groups import (
    DRAWING,
    STORE,
)
from ghbench.model.run import DEFAULT_RUN_FILE

COMMAND = Command(
    "Write the benchmarks page from a history, build the site, and commit or deploy them.",
    publish,
    dict(
        **STORE,
        **DRAWING,
        run_file=Option(
            "On a pull request, the first of these is the run that the page shows.",
            (DEFAULT_RUN_FILE,),
            metavar="RUN",
        ),
        site_dir=Option(
            f"Where the built site goes. By default {DEFAULT_SITE}, but a MkDocs project is built "
            "only if this, `deploy` or `build-command` is given.",
            metavar="DIR",
        ),
        docs_dir=Option(
            "Where the page, its plots and its CSV go. In a MkDocs project, the default is the "
            "folder `benchmarks` in its docs.",
            metavar="DIR",
        ),
        standalone=Option("Builds a site of its own, even in a MkDocs project.", False),
        build_command=Option(
            "Builds a MkDocs project that needs its own plugins. It runs under bash beside "
            "mkdocs.yml, and must write the site to $GHBENCH_SITE_DIR.",
            metavar="COMMAND",
        ),
        commit=Option("Commits the page and its files to the branch that was measured.", False),
        docs_branch=Option("Commits to this branch instead.", metavar="NAME"),
        deploy=Option("Pushes the built site to the branch that GitHub Pages serves.", False),
        deploy_branch=Option("The branch to deploy to.", "gh-pages", metavar="NAME"),
        deploy_dir=Option(
            "The folder on that branch to deploy to. By default, its root.", metavar="DIR"
        ),
        publish_pr=Option("Commits and deploys even for a pull request.", False),
    ),
)
