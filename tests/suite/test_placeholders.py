import subprocess

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from ghbench.suite.placeholders import Words, fill_command

PIECES = [*" \t\n'\"\\$`|&;<>(){}*?#~!=é模a", "::", "$(id)", "$HOME", "{{ v }}"]


def bash(template, value):
    command = fill_command(template, {"v": value})
    return subprocess.run(["bash", "-c", command], capture_output=True, check=True).stdout.decode()


@pytest.mark.parametrize(
    "template",
    [
        "printf '<%s>' {{ v }}",
        "printf '<%s>' \"{{v}}\"",
        "printf '<%s>' '{{ v }}'",
        "printf '<%s>' $'{{ v }}'",
        'printf %s "<{{ v }}>"',
        'printf %s "$(printf \'<%s>\' "{{ v }}")"',
        "# it's a comment on {{ v }}\nprintf '<%s>' {{ v }}",
        ": \"it's\" \\\" '\\' $((1 << 2)) ${#HOME}; printf '<%s>' {{ v }}",
        ": <<EOF\nit's\nEOF\nprintf '<%s>' {{ v }}",
        ": <<'END-OF-TEXT'\nit's\nEND-OF-TEXT\nprintf '<%s>' {{ v }}",
        ": <<A <<B\nit's\nA\n\"\nB\nprintf '<%s>' {{ v }}",
        "case a in a) printf '<%s>' {{ v }};; esac",
        'x="\\\\{{ v }}"; printf \'<%s>\' "${x:1}"',
        "x='\\{{ v }}'; printf '<%s>' \"${x:1}\"",
    ],
)
@settings(max_examples=12)
@given(value=st.lists(st.sampled_from(PIECES), max_size=8).map("".join))
@example(value="")
@example(value="".join(PIECES))
def test_a_value_reaches_the_command_as_typed(template, value):
    assert bash(template, value) == f"<{value}>"


@pytest.mark.parametrize(
    "template",
    ["echo `echo {{ v }}`", "echo $(({{ v }}))", "echo ${x:-{{ v }}}", "cat <<E\n{{ v }}\nE"],
)
def test_where_bash_has_no_quoting_only_a_plain_value_is_placed(template):
    assert bash(template, "42") == "42\n"
    with pytest.raises(ValueError, match="Pass it through `env`"):
        fill_command(template, {"v": "$(id)"})


def test_other_tools_braces_are_left_alone():
    assert bash("echo '{{.Id}}' '{{ '{{' }} v }}'", "x") == "{{.Id}} {{ v }}\n"


def test_a_backslash_cannot_undo_the_quoting():
    with pytest.raises(ValueError, match="Double it"):
        fill_command('echo "\\{{ v }}"', {"v": "$(id)"})


@pytest.mark.parametrize(
    ("command", "narrowed"),
    [
        ("pytest bench/ {{ only }}", "pytest {}"),
        ("python -m pytest {{ only }} -q ./bench other", "python -m pytest {} -q other"),
        (
            "cd bench && pytest --rootdir bench bench/a.py {{ only }}",
            "cd bench && pytest --rootdir bench {}",
        ),
        ("tool bench {{ only }}", "tool bench {}"),
    ],
)
def test_only_takes_the_place_of_a_pytest_folder(command, narrowed):
    test = "bench/a.py::test_x"
    assert fill_command(command, {"only": Words([test])}).split() == narrowed.format(test).split()
    assert fill_command(command, {"only": Words()}) == command.replace("{{ only }}", "")
