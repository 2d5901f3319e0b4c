"""Calls the C library through ctypes: python3 from_python.py [path/to/librewrite.so]"""
import ctypes
import sys
from ctypes import POINTER, c_bool, c_char_p, c_size_t, c_void_p

lib = ctypes.CDLL(sys.argv[1] if len(sys.argv) > 1 else "librewrite.so.0")

for name, result, *parameters in [
    ("rw_engine_new", c_void_p, c_void_p, c_void_p),
    ("rw_engine_free", None, c_void_p),
    ("rw_error", c_char_p, c_void_p),
    ("rw_load", c_bool, c_void_p, POINTER(c_char_p), c_size_t),
    ("rw_graph_parse", c_void_p, c_void_p, c_char_p, c_char_p, c_size_t),
    ("rw_graph_apply", c_bool, c_void_p, c_void_p),
    ("rw_graph_emit", c_void_p, c_void_p, c_char_p, c_void_p),
    ("rw_graph_free", None, c_void_p),
    ("rw_text_free", None, c_void_p, c_void_p),
]:
    function = getattr(lib, name)
    function.restype, function.argtypes = result, parameters


class Rules:
    """An engine with one rule set."""

    def __init__(self, name):
        self.engine = lib.rw_engine_new(None, None)
        self.check(lib.rw_load(self.engine, (c_char_p * 1)(name.encode()), 1))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        lib.rw_engine_free(self.engine)

    def check(self, outcome):
        if not outcome:
            raise ValueError(lib.rw_error(self.engine).decode())
        return outcome

    def rewrite(self, expression, form):
        source = expression.encode()
        graph = self.check(lib.rw_graph_parse(self.engine, b"<python>", source, len(source)))
        try:
            self.check(lib.rw_graph_apply(graph, None))
            text = self.check(lib.rw_graph_emit(graph, form.encode(), None))
        finally:
            lib.rw_graph_free(graph)
        result = ctypes.string_at(text).decode()
        lib.rw_text_free(self.engine, text)
        return result


with Rules("simplify") as rules:
    print(rules.rewrite("(mul (add $x 0) 8)", "expr"), end="")
    try:
        rules.rewrite("(mull $x 8)", "expr")
    except ValueError as error:
        print(error)
