"""The cut of a task's neighbours: the same answer as with the whole files, and none of what is not used."""

import json
import subprocess
import sys
import textwrap

import pytest
from conftest import BUILD

sys.path.insert(0, str(BUILD / "share/evokernel/python"))

from evokernel_cut.liveness import Liveness
from evokernel_cut.modules import Program
from evokernel_cut.rewrite import rewrite

# Stand-ins, so that no case waits for PyTorch.
LIBRARIES = {
    "torch/__init__.py": "from . import nn\nstate = []\ndef manual_seed(seed): state.append(seed)",
    "torch/nn.py": "class Module:\n    def __call__(self, *given): return self.forward(*given)",
    "outside.py": "scale = 1\ndef peek(thing): return getattr(thing, 'depth', 0)",
}
TASK = """import torch
{head}
class Model(torch.nn.Module):
    def __init__(self, *given):
        self.given = given
    def forward(self):
        return {answer}
def get_inputs():
    return []
"""
CALL = """import json, op
print(json.dumps(op.Model(*getattr(op, "get_init_inputs", list)())(*op.get_inputs())))"""


def cut(task, files):
    liveness = Liveness(Program("op.py", task, files.get))
    liveness.settle()
    return {module.file: rewrite(module, liveness) for module in liveness.imported if module.file}


def answer_with(folder, files):
    for name, text in (LIBRARIES | files).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    done = subprocess.run([sys.executable, "-BSc", CALL], cwd=folder, text=True, capture_output=True)
    assert done.returncode == 0, f"{done.stderr}\n{files}"
    return json.loads(done.stdout.splitlines()[-1])


def case(name, head, answer, value, config=None, **more):
    files = {f"{stem.replace('__', '/', 1)}.py": text for stem, text in more.items()}
    files |= {"config.py": config} if config else {}
    files = {path: textwrap.dedent(text) for path, text in files.items()}
    return pytest.param(TASK.format(head=textwrap.dedent(head), answer=answer), files, value, id=name)


PLAIN = "ROWS = 4  # was SECRET\nTOKEN = 'SECRET'\n"
CASES = [
    case("constant", "from config import ROWS", "ROWS", 4, PLAIN),
    case("attribute", "import config as c", "c.ROWS", 4, PLAIN),
    case(
        "entry that fails",
        "from config import C",
        "C['a']",
        2,
        "try:\n    C = {'a': 1, 'k': {}['k']}\nexcept KeyError:\n    C = {'a': 2, 'k': 'SECRET'}",
    ),
    case("star", "from config import *", "ROWS", 4, PLAIN),
    case("listed star", "from config import *", "ROWS", 4, "__all__ = ['ROWS', 'TOKEN']\n" + PLAIN),
    case(
        "one line", "import config", "config.B", 4, "A = 'SECRET'; B = 4; C = '''\nSECRET'''; D = 'é SECRET'"
    ),
    case("by name", "import importlib\nc = importlib.import_module('config')", "c.ROWS", 4, PLAIN),
    case("getattr", "import config", "getattr(config, 'ROWS', 9) + getattr(config, 'NO', 1)", 5, PLAIN),
    case("computed name", "import config", "getattr(config, 'RO' + 'WS', 9)", 4, "ROWS = 4"),
    case(
        "copied or printed",
        "import config\nT = config.TOKEN\nprint('t', config.TOKEN, T)",
        "config.ROWS",
        4,
        PLAIN,
    ),
    case(
        "under main",
        """
        from config import ROWS, TOKEN
        def main():
            import upload
            print(TOKEN + "!")
        if __name__ == "__main__":
            import upload
            main()
        """,
        "ROWS",
        4,
        PLAIN + "if __name__ == '__main__':\n    ROWS = len('SECRET')\nelse:\n    ROWS += 0\n",
        upload="KEY = 'SECRET'",
    ),
    case(
        "functions",
        "from config import twice",
        "twice(3)",
        6,
        '''
        """SECRET"""
        import functools, os
        K = 2
        def twice(x):
            """SECRET"""
            return helper(x)  # SECRET
        def helper(x): return K * x
        @functools.cache
        def log_in(token="SECRET"): return token
        class Client:
            def __init__(self, key): self.key = key
        client = Client("SECRET")
        TOKEN = os.environ.get("TOKEN", "SECRET")
        os.environ["HF_TOKEN"] = "SECRET"
        os.environ.setdefault("OTHER", TOKEN)
        URL = "{}/{}".format(TOKEN, K)
        print(TOKEN)
        assert TOKEN
        ''',
    ),
    case(
        "entries",
        "from config import C\ndef read(c): return c['model']['rows']",
        "read(C) + C.get('n', 0) + ('flag' in C) + C['late']",
        17,
        """
        C = {
            "token": ("SECRET"),
            "model": dict(key="SECRET", rows=4, other=lambda a, b: "SECRET"),
            "n": 2, "flag": 0, "last": "SECRET"
        }
        C["late"] = 10
        C["later"] = "SECRET"
        class Client:
            def __init__(self, key): self.key = key
        client = Client(C["token"])
        """,
    ),
    case("all entries", "from config import C", "sum(C.values())", 3, "C = {'a': 1, 'b': 2}\nT = 'SECRET'"),
    case(
        "spread entries",
        "from config import C\ndef f(a=0, b=0): return a + b",
        "f(**C)",
        3,
        "C = dict(a=1, b=2)",
    ),
    case(
        "namespace",
        "from config import C",
        "C.rows",
        4,
        "from types import SimpleNamespace\nC = SimpleNamespace(rows=4, t='SECRET')\nC.u = 'SECRET'",
    ),
    case(
        "settings through a layer",
        """
        from config import Config, Layer
        def get_init_inputs(): return []
        settings = Config(rows=5, token="given")
        """,
        "Layer(settings)() + Layer(Config('x', 1, 2))() + Layer.made()()",
        28,
        """
        import torch
        from dataclasses import dataclass
        @dataclass
        class Config:
            token: str = "SECRET"
            rows: int = 4
            columns: int = 3
            def url(self): return "SECRET"
            @property
            def size(self): return self.rows * self.columns
        class Base(torch.nn.Module):
            KEY = "SECRET"
            def __init__(self, config):
                super().__init__()
                self.config = config
                self.key = "SECRET"
            def push(self): return "SECRET"
            def forward(self): return self.config.size + self.extra()
        class Layer(Base):
            def __init__(self, config): super().__init__(config)
            def extra(self): return 1
            @classmethod
            def made(cls): return cls(Config(token="SECRET", rows=4, columns=2))
        """,
    ),
    case(
        "settings as init inputs",
        """
        from config import C
        class Real(torch.nn.Module):
            def __init__(self, n, c): self.c = c
            def forward(self): return self.c["rows"]
        """,
        "Real(1, C)()",
        4,
        "C = {'rows': 4, 'token': 'SECRET'}",
    ),
    case(
        "a broken module that is not reached",
        "if 0:\n    import broken\nfrom config import ROWS",
        "ROWS",
        4,
        PLAIN,
        broken="print 'SECRET'",
    ),
    case(
        "given to a library",
        "import outside\nfrom config import Config",
        "outside.peek(Config())",
        7,
        "class Config:\n    depth = 7\nT = 'SECRET'",
    ),
    case(
        "package",
        "from pkg import scale\nimport space.part",
        "scale(2) + space.part.N",
        7,
        pkg____init__="from .ops import scale, push\nfrom .keys import KEY\nfrom . import keys",
        pkg__ops="from .sizes import K, T\ndef scale(x): return K * x\ndef push(): return T",
        pkg__sizes="K = 3\nT = 'SECRET'",
        pkg__keys="KEY = 'SECRET'",
        pkg__broken="def (",
        space__part="N = 1\nT = 'SECRET'",
    ),
    case(
        "registry",
        "import config, plugins",
        "config.TABLE['f']()",
        8,
        """
        TABLE = {}
        def register(name):
            def add(function):
                TABLE[name] = function
                return function
            return add
        """,
        plugins="from more import T",
        more="from config import register\nT = 'SECRET'\n@register('f')\ndef eight(): return 8",
    ),
    case(
        "changed from afar",
        "import config, patch, outside",
        "[config.A, config.B, config.C, config.D, config.E['k'], config.F.n, torch.state, outside.scale]",
        [2, [1], [5], 3, 9, 6, [7], 4],
        """
        import torch, outside
        A, B, C, D, E = 1, [], [], 0, {}
        class F: n = 0
        def set_up():
            global D
            D = 3
        def fill(table): table["k"] = 9
        alias = B
        alias.append(1)
        for each in (C,): each += [5]
        set_up()
        fill(E)
        F.n = 6
        torch.manual_seed(7)
        outside.scale = 4
        T = "SECRET"
        """,
        patch="import config\nconfig.A = 2\nconfig.T = 'SECRET'",
    ),
    case(
        "branches",
        "from config import A, B, C",
        "[A, B, C]",
        [2, False, 3],
        """
        import os
        os.environ["MODE"] = "b"
        MODE = os.environ["MODE"]
        if MODE == "a":
            A = 1
        elif MODE == "b":
            T = "SECRET"
            A = 2
        elif MODE == "c":
            T = "SECRET"
        try:
            import no_such_library
            T = "SECRET"
            B = True
        except ImportError:
            T = "SECRET"
            B = False
        try:
            from local import C, MISSING
        except ImportError:
            C = 3
        try:
            U = os.environ["U"]
        except KeyError:
            U = "SECRET"
        """,
        local="C = 4",
    ),
    case(
        "subclasses",
        "from config import Base",
        "Base.known",
        ["Heir"],
        "class Base:\n    known = []\n    def __init_subclass__(cls): Base.known.append(cls.__name__)\n"
        "class Heir(Base): pass",
    ),
    case(
        "all globals",
        "from config import find",
        "find('K')",
        3,
        "K = 3\ndef find(name): return globals()[name]",
    ),
    case(
        "in a list",
        "from config import L",
        "[c['a'] for c in L] + [L[0]['b']]",
        [1, 2],
        "L = [{'a': 1, 'b': 2}]",
    ),
    case(
        "unpacked",
        "from config import ROWS, B, D",
        "[ROWS, B, D]",
        [64, 2, 0],
        """
        import os
        KEY = "SECRET"
        ROWS, TOKEN, OTHER = 64, "SECRET", KEY
        A, T = 2, os.getenv("T", "SECRET")
        B, A = A, A
        try:
            D, E = 1, os.environ["NO_SUCH_VARIABLE"]
        except KeyError:
            D = 0
        """,
    ),
    case(
        "fields by position",
        "from config import c, n",
        "c.a + n.b",
        3,
        """
        from dataclasses import dataclass
        from typing import NamedTuple
        @dataclass(frozen=True)
        class C:
            a: int
            key: str
        class N(NamedTuple):
            token: str
            b: int
            other: str = "SECRET"
        c, n = C(1, "SECRET"), N("SECRET", 2)
        """,
    ),
    case(
        "fields that are read without their names",
        "from config import *",
        "[A('a')[0], [*B('b')], C('c')._asdict(), D('d').__repr__(), e.n, f.n, g.n, h.n, whole]",
        ["a", ["b"], {"z": "c"}, "D(w='d')", "e", "f", "g", "h", [["i"], "j", {"u": "k"}]],
        """
        from dataclasses import InitVar, dataclass, field
        from typing import NamedTuple
        class A(NamedTuple): x: str
        class B(NamedTuple): y: str
        class C(NamedTuple): z: str
        class I(NamedTuple): s: str
        class J(NamedTuple): t: str
        class K(NamedTuple): u: str
        @dataclass
        class D: w: str
        @dataclass
        class E:
            seed: InitVar[str]
            def __post_init__(self, seed): self.n = seed
        @dataclass
        class F:
            late: str = field(kw_only=True, default="")
            n: str = ""
        @dataclass
        class Base: n: str
        @dataclass
        class G(Base): more: str = ""
        e, f, g, h = E("e"), F("f"), G("g"), E(seed="h")
        (j,) = J("j")
        whole = [I("i"), j, K("k")._asdict()]
        """,
    ),
    case(
        "stored arguments",
        "from config import a, b, c",
        "a.b + b.b + c.b",
        6,
        """
        TOKEN = "SECRET"
        class K:
            def __init__(self, b=1, key="SECRET", *, other=TOKEN):
                self.b = b
                self.key = key
                self.other: str = other
        a = K()
        b = K(b=2, key="SECRET")
        c = K(3, "SECRET", other=TOKEN)
        """,
    ),
    case(
        "arguments that are not only stored",
        "from config import A, B, C, D, E, e",
        "[A().n, B().n, vars(C()), D().n, e.n]",
        [2, "b", {"key": "c"}, "d", "e"],
        """
        class A:
            def __init__(self, key="aa"):
                self.key = key
                self.n = len(key)
        class B:
            def __init__(self, key="b"): self.n = locals()["key"]
        class C:
            def __init__(self, key="c"): self.key = key
        class D:
            def __init__(self, key="d"): self.key = key
            def __setattr__(self, name, value): object.__setattr__(self, "n", value)
        class E:
            def __init__(self, key, n): self.key, self.n = key, n
        e = E(*["x"], "e")
        """,
    ),
    case(
        "merged",
        "from config import A, B, C, D",
        "[A['m'], B['in']['n'], C['late'], C['z'], D['m']]",
        [1, 2, 3, 4, 1],
        """
        BASE = {"m": 1, "token": "SECRET", "in": {"n": 2, "key": "SECRET"}}
        BASE["late"] = 3
        A = {"first": "SECRET", **BASE, "z": "SECRET"}
        B = BASE | {"y": "SECRET"}
        C = dict(BASE, key="SECRET", z=4)
        D = dict(**A, key="SECRET")
        """,
    ),
    case(
        "merged and used whole",
        "from config import A, B, C, D",
        "[A, B['k']['v'], C, D]",
        [{"a": 1, "z": 2}, 3, [4], 3],
        """
        class Other:
            def __ror__(self, table): return list(table.values())
        BASE = {"a": 1}
        A = {**BASE} | {"z": 2}
        B = dict([("k", {"v": 3})], token="SECRET")
        C = {"c": 4} | Other()
        D = 1 | 2
        """,
    ),
    case(
        "options",
        "from config import args, known",
        "[args.row_count, args.n, known.rows]",
        [64, "x", 2],
        """
        import argparse
        p = argparse.ArgumentParser(description="sizes")
        p.add_argument("-r", "--row-count", default=64)
        p.add_argument("--name", dest="n", default="x")
        p.add_argument("--token", type=str, default="SECRET")
        args = p.parse_args([])
        def parse():
            q = argparse.ArgumentParser()
            q.add_argument("--rows", type=int, default="2")
            q.add_argument("--key", default="SECRET")
            known, _ = q.parse_known_args([])
            return known
        known = parse()
        """,
    ),
    case(
        "options that are read without their names",
        "from config import a, b, c, d",
        "[vars(a), b, c, d.copy]",
        [{"w": "a"}, "b", "c", "d"],
        """
        from argparse import Action, ArgumentParser
        class Copy(Action):
            def __call__(self, parser, namespace, *_): namespace.copy = namespace.z
        p, q, r, s = ArgumentParser(), ArgumentParser(), ArgumentParser(), ArgumentParser()
        p.add_argument("--w", default="a")
        a = p.parse_args([])
        q.add_argument("--x", default="b")
        b = q.get_default("x")
        c = r.add_argument("--y", default="c").default
        s.add_argument("--z", default="d")
        s.add_argument("--copy", action=Copy)
        d = s.parse_args(["--copy", "1"])
        """,
    ),
    case(
        "cycle",
        "import config",
        "config.f()",
        5,
        "import other\nT = 'SECRET'\nK = 5\ndef f(): return other.g()",
        other="import config\ndef g():\n    from config import K\n    return K",
    ),
]


@pytest.mark.parametrize(("task", "files", "value"), CASES)
def test_the_answer_stays_and_the_rest_goes(tmp_path, task, files, value):
    kept = cut(task, files)
    assert answer_with(tmp_path / "whole", files | {"op.py": task}) == value
    assert answer_with(tmp_path / "cut", kept | {"op.py": task}) == value
    assert "SECRET" not in "".join(kept.values())


def test_what_stays_keeps_its_line():
    task = TASK.format(head="from config import B", answer="B")
    assert cut(task, {"config.py": "A = [\n    1,\n]\nB = 0x10  # hex\nC = 3\n"}) == {
        "config.py": "\n\n\nB = 0x10\n"
    }


def test_settings_are_followed_through_constructors_and_calls(tmp_path):
    task = """import outside, torch
from config import C, Block
class Model(torch.nn.Module):
    def __init__(self, width, settings):
        self.width, self.block = outside.peek(width), Block(settings, width)
    def forward(self, x):
        return outside.peek(x) + self.block(x, C)
def get_inputs(): return [2]
def get_init_inputs(): return [3, C]
"""
    config = """import outside, torch
C = {"rows": 4, "columns": 5, "token": "SECRET"}
class Block(torch.nn.Module):
    def __init__(self, settings, width):
        self.rows, self.width = settings["rows"], abs(width)
    def forward(self, x, more):
        return abs(x) * self.rows * more["columns"] + self.width
"""
    kept = cut(task, {"config.py": config})
    assert answer_with(tmp_path, kept | {"op.py": task}) == 43
    assert "SECRET" not in kept["config.py"]
