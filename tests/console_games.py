"""Console games with one thing changed, as edits of the correct one in fixtures/console."""

from pathlib import Path

FOLDER = Path(__file__).parent.parent / "fixtures" / "console"
CASES = FOLDER.parent / "cases" / "console"
CORRECT = FOLDER / "apsc143project.c"

_LOSS = 'printf("You hit a mine, game over.\\n");'
_DRAW = "int row = rand() % SIZE;\n        int col = rand() % SIZE;"
_SCANF = 'scanf(" %c'
_WIN = 'printf("Congratulations! You win!\\n");'
_AFTER_A_MOVE = "printGrid(); /* after a move */"
_TIME = {"#define SIZE": "#include <time.h>\n#define SIZE"}

EDITS = {
    "clock": {"srand(2)": "srand(time(NULL))", **_TIME},
    "clock in a variable": {"srand(2)": "time_t now; time(&now); srand((unsigned) now)", **_TIME},
    "process id": {"srand(2)": "srand(getpid())", "#define SIZE": "#include <unistd.h>\n#define SIZE"},
    "seed 1": {"srand(2)": "srand(SEED)", "#define SIZE": "#define SEED 1\n#define SIZE"},
    "seeded late": {"    srand(2);\n": "", "    placeMines();": "    placeMines(); srand(2);"},
    "timed": {"srand(2)": "int seed = 2; srand(seed); time(NULL)", **_TIME},
    "clock, then seed 2": {"srand(2)": "srand(time(NULL)); srand(2)", **_TIME},
    "crashes at once": {"    placeMines();": "    placeMines(); abort();"},
    "nine rows": {_DRAW: _DRAW.replace("SIZE", "9")},
    "counts from 1": {"check(row, col);": "check(row - 1, col - 1);"},
    "no diagonals": {"&& field[r][c] != 'M'": "&& field[r][c] != 'M' && (r == row || c == col)"},
    "a missed 0": {"    placeMines();": "    placeMines(); field[5][1] = '1';"},
    "wins after a loss": {f"{_LOSS}\n            break;": f"{_LOSS} if (checkWin()) {_WIN} break;"},
    "always congratulates": {_LOSS: _WIN},
    "one move only": {"    }\n    return 0;": "    break; }\n    return 0;"},
    "nine moves only": {"while (1)": "for (int moves = 0; moves < 9; moves++)"},
    "exits on a revealed cell": {"if (command == 'c')": "if (shown[row][col] != '*') exit(1);\nif (command == 'c')"},
    "wins silently": {_AFTER_A_MOVE: "if (alive && checkWin()) return 0;\nprintGrid();"},
    "loses silently": {_LOSS: ""},
    "one grid only": {_AFTER_A_MOVE: ""},
    "no grid after a flag": {_AFTER_A_MOVE: "if (command == 'c') printGrid();"},
    "unused variable": {"char command;": "char command; int spare;"},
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


def edited(*names: str) -> str:
    source = CORRECT.read_text()
    for old, new in (edit for name in names for edit in EDITS[name].items()):
        assert source.count(old) == 1, old
        source = source.replace(old, new)
    return source
