"""Console games with one thing changed, as edits of the correct one in fixtures/console."""

from pathlib import Path

FOLDER = Path(__file__).parent.parent / "fixtures" / "console"
CORRECT = FOLDER / "apsc143project.c"

_LOSS = 'printf("You hit a mine, game over.\\n");'
_DRAW = "int row = rand() % SIZE;\n        int col = rand() % SIZE;"
_SCANF = 'scanf(" %c'

EDITS = {
    "clock": {"srand(2)": "srand(time(NULL))", "#define SIZE": "#include <time.h>\n#define SIZE"},
    "column first": {_DRAW: "int col = rand() % SIZE;\n        int row = rand() % SIZE;"},
    "unseeded": {"srand(2);": "/* srand(time(0)); */"},
    "doubled prompt": {_SCANF: 'scanf("%c'},
    "endless flood": {" || shown[row][col] != '*') return 1": ") return 1"},
    "flags a revealed cell": {"if (shown[row][col] == '*') shown": "shown"},
    "never wins": {"hidden == MINES": "hidden == 0"},
    "plays on after a loss": {f"{_LOSS}\n            break;": _LOSS},
    "hangs": {"        placed++;\n": ""},
    "prompts in printGrid": {
        "printf(\"Enter 'c' for check cell, 'f' for flag cell.\\n\");": "",
        'printf("Enter command & cell row col: ");': "",
        "    }\n}\n\nint check(": '    }\n    puts("Enter a move:");\n}\n\nint check(',
        _LOSS: f"{_LOSS} printGrid();",
    },
    "functions in name only": {
        "int checkWin() {": "/* int checkWin() { */\nvoid flag(int row, int col);\nint check_win() {",
        "if (checkWin())": "if (check_win())",
        "void flag(int row, int col) {": "#if 0\nvoid flag(int row, int col) {}\n#endif\nvoid mark(int row, int col) {",
        "'f') flag(": "'f') mark(",
    },
    "altered header": {"int checkWin() {": "int checkWin(int mines) {", "if (checkWin())": "if (checkWin(10))"},
    "for Windows": {"#define SIZE": "#include <conio.h>\n#define SIZE"},
}


def edited(name: str) -> str:
    source = CORRECT.read_text()
    for old, new in EDITS[name].items():
        assert source.count(old) == 1, old
        source = source.replace(old, new)
    return source
