"""Translates PTX to C, so that the stand-in driver runs what NVRTC and Triton really produce.

It knows the instructions of kernels whose threads never meet, and refuses any other.
"""

import re

PRELUDE = """
#include <math.h>
#include "check.h"
#include "cuda/stand_in.h"
typedef uint64_t u64;
typedef unsigned __int128 u128;
#define PUN(From, To, x) ((union { From from; To to; }){x}.to)
static const stand_in_thread* thread;
static u64 carry;
static void* at(u64 address, size_t bytes, int is_write, bool may_be_local) {
  CHECK(address % bytes == 0);
  bool is_local = may_be_local && address - (u64)&address < 1 << 20;
  bool is_own = address - (u64)&globals < sizeof globals;
  return is_local || is_own ? (void*)address : thread->reach(address, bytes, is_write);
}
static uint32_t permute(u64 bytes, uint32_t picks) {
  uint32_t result = 0;
  for (int i = 0; i < 4; i++, picks >>= 4) {
    int8_t byte = (int8_t)(bytes >> 8 * (picks & 7));
    result |= (uint32_t)(uint8_t)(picks & 8 ? byte >> 7 : byte) << 8 * i;
  }
  return result;
}
"""

BINARY = {"add": "+", "sub": "-", "mul": "*", "div": "/", "rem": "%"}
BINARY |= {"and": "&", "or": "|", "xor": "^"}
COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
TYPE = re.compile(r"[busf](8|16|32|64)|pred")
VARIABLE = re.compile(r"\.[busf](\d+)\b.*?([\w$]+)\s*(?:\[(\d+)\])?\s*(?:=\s*\{(.*)\})?$", re.S)


def name(text):
    if special := re.fullmatch(r"%(n?tid|n?ctaid)\.([xyz])", text):
        return f"thread->{special[1]}[{'xyz'.index(special[2])}]"
    return "v_" + text.replace("%", "R").replace("$", "S")


def bits(operand):
    if re.match(r"0[dDfF]", operand):
        return f"0x{operand[2:]}ULL"
    return (
        f"(u64){operand.rstrip('U')}ULL" if re.match(r"[-\d]", operand) else f"(u64){name(operand)}"
    )


def width(kind):
    return 8 if kind == "pred" else int(kind[1:])


def c_type(kind):
    if kind[0] == "f":
        return {"f32": "float", "f64": "double"}[kind]
    return f"{'' if kind[0] == 's' else 'u'}int{width(kind)}_t"


def read(operand, kind):
    if kind[0] == "f":
        return f"PUN(uint{width(kind)}_t, {c_type(kind)}, {bits(operand)})"
    return f"({bits(operand)} & 1)" if kind == "pred" else f"({c_type(kind)}){bits(operand)}"


def write(operand, kind, value):
    if kind[0] == "f":
        value = f"PUN({c_type(kind)}, uint{width(kind)}_t, {value})"
    else:
        value = f"({c_type(kind)})({value})"
    return "" if operand == "_" else f"{name(operand)} = {value};"


def items(operand):
    return [item.strip() for item in operand.strip("{}()").split(",") if item.strip()]


def access(operation, marks, kind, operands):
    is_write = operation == "st"
    place, values = operands[:2] if is_write else operands[1::-1]
    base, _, offset = place.strip("[]").replace(" ", "").partition("+")
    values, kind = items(values), kind.replace("f", "b")
    pointer = f"({bits(base)} + {offset or 0})"
    if not {"param", "local"} & marks:
        size = len(values) * width(kind) // 8
        pointer = f"at({pointer}, {size}, {is_write:d}, {'global' not in marks:d})"
    moves = (
        f"p[{i}] = {read(value, kind)};" if is_write else write(value, kind, f"p[{i}]")
        for i, value in enumerate(values)
    )
    return f"{c_type(kind)}* p = (void*){pointer}; {' '.join(moves)}"


def move(kind, to, source):
    parts = items(to if to[0] == "{" else source)
    size = width(kind) // len(parts)
    if to[0] == "{":
        pieces = (write(part, f"b{size}", f"t >> {i * size}") for i, part in enumerate(parts))
        return f"u64 t = {bits(source)}; {' '.join(pieces)}"
    joined = (f"(u64){read(part, f'b{size}')} << {i * size}" for i, part in enumerate(parts))
    return f"{name(to)} = {' | '.join(joined)};"


def compare(test, a, b):
    if test in ("num", "nan"):
        return f"{'!' if test == 'num' else ''}isunordered({a}, {b})"
    ordered = f"({a} {COMPARISONS[test[:2]]} {b})"
    if "PUN" not in a:
        return ordered
    return (
        f"isunordered({a}, {b}) || {ordered}"
        if test[2:]
        else f"!isunordered({a}, {b}) && {ordered}"
    )


def convert(marks, to, source, value):
    if to[0] == "f" or source[0] != "f":
        assert not marks - {"rn"}, marks
        return value
    assert marks == {"rzi"}, marks
    low = -(2 ** (width(to) - 1)) if to[0] == "s" else 0
    high = low + 2 ** width(to)
    return f"isnan({value}) ? 0 : (__int128)fminl(fmaxl({value}, {low}.0L), {high - 1}.0L)"


def with_carry(operation, marks, kind, to, a, b):
    size, sign = width(kind), BINARY[operation[:3]]
    a, b = (read(operand, f"u{size}") for operand in (a, b))
    total = f"u128 t = (u128){a} {sign} {b} {sign} {'carry' if operation[3:] else 0};"
    return total + write(to, kind, "t") + (f"carry = t >> {size} & 1;" if "cc" in marks else "")


def calculate(operation, marks, kind, operands):
    """Return an expression, and the type of its result."""
    size, is_float = width(kind), kind[0] == "f"
    a, b, c = [*(read(operand, kind) for operand in operands), None, None][:3]
    count, length = (read(x, "u32") for x in [*operands, "0", "0"][1:3])
    assert not marks & {"approx", "ftz", "sat", "rz", "rm", "rp", "full"}, marks
    if operation in ("mul", "mad") and not is_float:
        whole = f"((u128){a} * {b})"
        kind = f"{kind[0]}{2 * size}" if "wide" in marks else kind
        product = f"({whole} >> {size})" if "hi" in marks else whole
        return product + (f" + {read(operands[2], kind)}" if c else ""), kind
    if operation in BINARY:
        return f"{a} {BINARY[operation]} {b}", kind
    single = "f" if size == 32 else ""
    if operation == "shf":
        shift = f"({length} & 31)" if "wrap" in marks else f"({length} < 32 ? {length} : 32)"
        return f"((u64){b} << 32 | {a})" + (
            f" << {shift} >> 32" if "l" in marks else f" >> {shift}"
        ), kind
    if operation == "bfi":
        start, length = (read(operand, "u8") for operand in operands[2:])
        mask = f"(((u128)1 << {length}) - 1 << {start})"
        return f"{b} & ~{mask} | (u128){a} << {start} & {mask}", kind
    wide = "__int128" if kind[0] == "s" else "u128"
    top = f"(128 - {count} - {length})"
    return {
        "bfe": f"!{length} ? 0 : ({wide})((u128){a} << {top}) >> 128 - {length}",
        "shl": f"{count} < {size} ? (u64){a} << {count} : 0",
        "shr": f"(__int128){a} >> ({count} < {size} ? {count} : {size})",
        "not": f"~{a}",
        "neg": f"-{a}",
        "abs": f"fabs{single}({a})" if is_float else f"{a} < 0 ? -{a} : {a}",
        "min": f"fmin{single}({a}, {b})" if is_float else f"{a} < {b} ? {a} : {b}",
        "max": f"fmax{single}({a}, {b})" if is_float else f"{a} > {b} ? {a} : {b}",
        "fma": f"fma{single}({a}, {b}, {c})",
        "sqrt": f"sqrt{single}({a})",
        "prmt": f"permute((u64){b} << 32 | {a}, {c})",
        "copysign": f"copysign{single}({b}, {a})",
        "clz": f"{a} ? __builtin_clzll({a}) - {64 - size} : {size}",
        "selp": f"{read(operands[-1], 'pred')} ? {a} : {b}",
    }[operation], kind


def instruction(text):
    opcode, *rest = text.split(None, 1)
    operands = re.findall(r"\{.*?\}|\[.*?\]|\(.*?\)|[^,\s]+", "".join(rest), re.S)
    operation, *suffixes = opcode.split(".")
    kinds = [suffix for suffix in suffixes if TYPE.fullmatch(suffix)]
    marks = set(suffixes) - set(kinds)
    if operation in ("bra", "ret"):
        return f"goto {name(operands[0])};" if operands else "return;"
    if operation == "call":
        (function,) = (operand for operand in operands if operand[0] != "(")
        given = (name(item) for operand in operands if operand[0] == "(" for item in items(operand))
        return f"{name(function)}({', '.join(given)});"
    kind, (to, *sources) = kinds[-1], operands
    if operation in ("ld", "st"):
        return access(operation, marks, kind, operands)
    if operation in ("mov", "cvta"):
        return move(kind, to, *sources)
    if operation == "cvt":
        return write(to, kinds[0], convert(marks, *kinds, read(sources[0], kind)))
    if operation == "setp":
        (test,) = marks
        return write(to, "pred", compare(test, *(read(source, kind) for source in sources)))
    if "cc" in marks or operation in ("addc", "subc"):
        return with_carry(operation, marks, kind, *operands)
    value, kind = calculate(operation, marks, kind, sources)
    return write(to, kind, value)


def variable(text):
    """Return a declaration's name, the bits and the number of its elements, and their values."""
    size, label, count, values = VARIABLE.search(text.strip()).groups()
    return name(label), int(size), int(count or 1), values


def statement(text):
    if text.startswith(".reg"):
        names = []
        for label, count in re.findall(r"(?<![.\w])([%\w$]+)(?:<(\d+)>)?", text):
            names += [f"{label}{i}" for i in range(int(count))] if count else [label]
        return f"u64 {', '.join(map(name, names))};"
    if text.startswith((".local", ".param")):
        label, size, count, _ = variable(text)
        return f"_Alignas(64) uint{size}_t {label}[{count}];"
    if text.startswith(".pragma"):
        return ""
    guard = re.match(r"@(!?)(\S+)\s+(.*)", text, re.S)
    condition = f"if ({guard[1]}{read(guard[2], 'pred')})" if guard else ""
    try:
        return f"{condition} {{ {instruction(guard[3] if guard else text)} }}"
    except (KeyError, IndexError, ValueError, AssertionError) as error:
        raise NotImplementedError(text) from error


def body(text):
    """Translate up to the brace that closes the first."""
    lines, depth = [], 0
    for scope, label, code in re.findall(r"\s*(?:([{}])|([\w$]+):(?!:)|([^;]*);)", text):
        lines.append(scope or (f"{name(label)}:;" if label else statement(code.strip())))
        depth += {"{": 1, "}": -1}.get(scope, 0)
        if not depth:
            return "\n".join(lines)
    raise ValueError("a function has no end")


def launcher(label, sizes):
    """A generic address may point at a parameter, so they go on the stack, among the locals."""
    copies = (
        f"memcpy((u128[{size // 16 + 1}]){{0}}, p[{i}], {size})" for i, size in enumerate(sizes)
    )
    return f"""
        const size_t {label}_sizes[] = {{{", ".join(map(str, [*sizes, 0]))}}};
        void {label}(void* const* p, const stand_in_thread* given) {{
          thread = given;
          {name(label)}({", ".join(copies)});
        }}"""


def translate(ptx):
    ptx = re.sub(r"//.*|^\s*\.(loc|file)\b.*", "", ptx, flags=re.M)
    members, values, aliases = ["char none;"], ["0"], []
    for text in re.findall(r"^\.(?:global|const) ([^;]*);", ptx, re.M):
        label, size, count, given = variable(text)
        members.append(f"_Alignas(16) uint{size}_t {label}[{count}];")
        # what an env's batch points at is never followed, and so is left null
        values.append("{" + re.sub(r"[\w$(]*[A-Za-z_][\w$()+]*", "0", given or "0") + "}")
        aliases.append(f"#define {label} globals.{label}")
    lines = [
        "#include <stdint.h>",
        f"static struct {{ {' '.join(members)} }} globals = {{ {', '.join(values)} }};",
        *aliases,
        PRELUDE,
    ]

    heads = r"\.(entry|func)\s+(?:\((.*?)\))?\s*([\w$]+)\s*\(([^)]*)\)[^{;]*(?=[{;])"
    for head in re.finditer(heads, ptx):
        kind, result, label, listed = head.groups()
        parameters = [variable(text) for text in items(result or "") + items(listed)]
        code = ";" if ptx[head.end()] == ";" else body(ptx[head.end() :])
        pointers = ", ".join(f"void* {parameter[0]}" for parameter in parameters)
        lines.append(f"static void {name(label)}({pointers}) {code}")
        if kind == "entry":
            lines.append(launcher(label, [size * count // 8 for _, size, count, _ in parameters]))
    return "\n".join(lines)
