"""`fleet --hosts`, with lists as people have them at hand."""

import pytest
from generated_runs import CASES, Device, Generator, write
from harness import Report, flopcheck

# Each names n0, n1 and n2, which have runs, and n3, which has none.
READABLE = {
    "quotes": '"n0"\n\'n1\'\n\u201cn2\u201d\n"n3"\n',
    "semicolons": "n0;n1; n2;n3;\n",
    "users and ports": "root@n0\nn1:22\nme@n2.example.org:2222\nroot@n3:22\n",
    "a heading": "Hostname\nn0\nn1\nn2\nn3\n",
    "an underlined heading": "Host name\n---------\nn0\nn1\nn2\nn3\n",
    "a table": "rack,host\r\na,n0\r\na,n1\r\nb,n2\r\nb,n3\r\n",
    "two columns of names": "Name,Hostname\ntrainer,n0\nspare,n1\nold,n2\nnew,n3\n",
    "sinfo -N": "NODELIST NODES STATE\nn0 1 idle\nn1 1 idle\nn2 1 mix\nn3 1 down*\n",
    "a YAML list": "---\nhosts:\n  - n0\n  - 'n1'\n  - n2 # old\n  - n3\n",
    "ansible --list-hosts": "  hosts (4):\n    n0\n    n1\n    n2\n    n3\n",
    "a row of totals": "host,gpus\nn0,8\nn1,8\nn2,8\nn3,8\nTotal,32\n",
    "totals in another column": "rack;host\na;n0\na;n1\nb;n2\nb;n3\nGrand Total;\n",
    "a rack called Grand": "rack,host\na,n0\na,n1\nb,n2\nGrand,n3\n",
    "totals first": "gpus,host\n8,n0\n8,n1\n8,n2\n8,n3\n32,Total\n",
    "a count": "n0\nn1\nn2\nn3\nTOTAL: 4\n",
    "a byte order mark": "\ufeffn0\nn1\nn2\nn3",
}

# With the line that is at fault.
UNCLEAR = {
    "a range": ("n0\nn[1-3]\n", 2),
    "an inventory": ("[gpu]\nn0 ansible_host=10.0.0.1\n", 1),
    "a YAML inventory": ("all:\n  hosts:\n    n0:\n    n1:\n", 2),
    "an address": ("n0\n10.0.0.2\n", 2),
    "an unknown heading": ("GPU cluster\nn0\nn1\n", 1),
    "a heading with a digit": ("A100 cluster\nn0\nn1\n", 1),
    "a line of hosts under a heading": ("Node names\nn0 n1 n3\n", 2),
    "as many hosts as words in the heading": ("Node names\nn0 n3\n", 2),
    "totals in another language": ("host,gpus\nn0,8\nn1,8\nSumme,16\n", 4),
    "a second column": ("n0 rack1\nn1 rack1\nn2 rack2\n", 1),
}


@pytest.fixture
def arguments(tmp_path):
    made = Generator(cases=CASES[1:4])
    runs = write(tmp_path / "all.csv", [made.run(f"n{n}", 0, [Device()]) for n in range(3)])

    def with_list(text):
        (tmp_path / "hosts").write_bytes(text.encode())
        return "fleet", runs, "--hosts", tmp_path / "hosts"

    return with_list


@pytest.mark.parametrize("form", READABLE)
def test_only_the_host_without_a_run_is_missing(arguments, form):
    hosts = Report(*arguments(READABLE[form]))["hosts"]
    assert [(one["host"], one["standing"]) for one in hosts if one["standing"] != "healthy"] == [
        ("n3", "missing")
    ]


@pytest.mark.parametrize("form", UNCLEAR)
def test_what_may_be_no_host_is_refused_with_its_line(arguments, form):
    text, line = UNCLEAR[form]
    done = flopcheck(*arguments(text))
    assert done.returncode == 2 and f": line {line}: " in done.stderr, done.stderr
