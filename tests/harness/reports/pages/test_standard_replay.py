"""The replay page of a standard program, in a browser."""

from tests.support import msweep

SOURCE = """\
.data
tag: .asciiz "a#"
buffer: .space 7
x: .double 1.5
.text
main: l.d $f2, x
addi $sp, $sp, -12
s.d $f2, 0($sp)
la $a0, buffer
li $a1, 7
li $v0, 8
syscall
la $t9, f
jalr $t9
lb $s0, buffer
mul $s1, $s0, $s0
li $v0, 10
syscall
f: jr $ra
"""


def test_the_page_shows_the_values_of_the_run(show, tmp_path):
    (tmp_path / "a.s").write_text(SOURCE)
    case = '[[part.case]]\nname = "one"\nstdin = "A"\nstdout = "never"\n'
    (tmp_path / "msweep.toml").write_text(f'dialect = "mars"\n[[part]]\nname = "A"\nfile = "a.s"\npoints = 1\n{case}')
    msweep("debug", "a.s", "--html", "a.html", cwd=tmp_path)
    page = show((tmp_path / "a.html").read_text())

    def value(place):
        return page.locator(f'.state [data-place="{place}"] .value').first.inner_text()

    assert (value("$16"), value("$17"), value(0x7FFFEFFC - 8)) == ("65", "4225", str(0x3FF80000))
    page.select_option(".state .label", "buffer")
    assert value(0x10010003) == "65"
