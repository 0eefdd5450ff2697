"""What an editor does with the fixes on remarks."""


def fixed(source, remarks):
    lines = source.split("\n")
    fixes = sorted((fix for remark in remarks for fix in remark.fixes), key=lambda fix: (fix.at[1:], -len(fix.at.text)))
    outermost, end = [], (0, 0)
    for fix in fixes:
        if fix.at[1:] >= end:
            outermost.append(fix)
            end = (fix.at.line, fix.at.column + len(fix.at.text))
    for (text, line, column), code in reversed(outermost):
        before, rest = lines[line - 1][: column - 1], lines[line - 1][column - 1 :]
        assert rest.startswith(text)
        lines[line - 1] = before + code + rest.removeprefix(text)
    return "\n".join(lines)
