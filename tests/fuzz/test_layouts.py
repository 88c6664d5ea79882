"""Structure detection on degenerate layouts, damaged layout files and damaged structure trees.

A longer run: pytest tests/fuzz/test_layouts.py --fuzz-factor 20
"""

import json
from dataclasses import replace
from itertools import product

import pikepdf
from fuzz.mutations import build_layout, mutate_data, mutate_layout
from pdfs import SALES
from structure.tagged_pdfs import build_table, write_tagged_pdf

from pdfexorcist.analysis.structure.finder import detect_structure
from pdfexorcist.analysis.text_layer.parser import parse_page
from pdfexorcist.api.explanation import explain_layout_file
from pdfexorcist.document.source import Source
from pdfexorcist.model.errors import InputError
from pdfexorcist.model.geometry import Box
from pdfexorcist.model.readings import TableOpinion
from pdfexorcist.model.structure_input import StructureInput, encode_structure_inputs
from pdfexorcist.model.tags import TaggedCell, TaggedTable

AREA = Box(40, 40, 480, 200)


def validate_grids(grids):
    """Assert that cells tile their grid and share no token. Return the number of grids."""
    for grid in grids:
        positions = [
            position
            for cell in grid.cells
            for position in product(
                range(cell.row, cell.row + cell.row_span), range(cell.col, cell.col + cell.col_span)
            )
        ]
        assert sorted(positions) == list(product(range(grid.n_rows), range(grid.n_cols)))
    tokens = [token for grid in grids for cell in grid.cells for token in cell.tokens]
    assert len(tokens) == len(set(tokens))
    return len(grids)


def sample_opinion(rng):
    columns, rows = ([rng.uniform(30, end) for _ in range(rng.randint(0, 6))] for end in (490, 210))
    return TableOpinion(box=AREA, columns=sorted(columns), rows=sorted(rows))


def test_degenerate_layouts_give_valid_grids(run_seeds):
    def check_layout(rng):
        layout = mutate_layout(rng, build_layout(rng))
        opinions = {"plugin": [sample_opinion(rng)]}
        options = rng.choice([{}, {}, {}, {"area": [AREA]}, {"opinions": opinions}])
        return validate_grids(detect_structure(layout, **options).grids)

    assert any(run_seeds(check_layout, 60))


def test_damaged_layout_file_is_explained_or_refused(run_seeds, tmp_path):
    def check_file(rng):
        layout = build_layout(rng)
        tagged = TaggedTable(((TaggedCell((0,)), TaggedCell()),) * 2)
        layout = replace(layout, tagged_tables=(tagged,))
        region = StructureInput(page=1, layout=layout, opinions={"plugin": [sample_opinion(rng)]})
        data = json.loads(encode_structure_inputs([region]))
        data["regions"] = mutate_data(rng, data["regions"])
        (path := tmp_path / "layout.json").write_text(json.dumps(data))
        try:
            explain_layout_file(path, draw=rng.random() < 0.1)
        except InputError:
            return "refused"
        return "explained"

    assert set(run_seeds(check_file, 100)) == {"explained", "refused"}


def test_damaged_structure_tree_loses_no_table(run_seeds, tmp_path):
    def check_tree(rng):
        def damage_tree(pdf, nodes):
            for node in rng.sample(nodes, rng.choice([1, 3, 10])):
                other = rng.choice(nodes)
                span = rng.choice([0, -1, 2, 999, 10**9, 1.5, pikepdf.Name.X])
                key, value = rng.choice(
                    [
                        ("/S", pikepdf.Name(rng.choice(["/Table", "/TR", "/TH", "/THead", "/X"]))),
                        ("/K", rng.choice([other, [other, other, node], [], 3, -1, [0, 1, 10**6]])),
                        ("/P", rng.choice([other, node, 0])),
                        ("/Pg", rng.choice([other, 0])),
                        (
                            "/A",
                            {"/O": pikepdf.Name.Table, rng.choice(["/RowSpan", "/ColSpan"]): span},
                        ),
                        ("/A", [other, 0]),
                    ]
                )
                node[key] = value

        path = tmp_path / f"{rng.random()}.pdf"
        write_tagged_pdf(path, build_table(SALES), edit=damage_tree)
        layout = parse_page(Source(path, "pdf", 1), 1).layout
        assert validate_grids(detect_structure(layout).grids)
        return bool(layout.tagged_tables)

    assert any(run_seeds(check_tree, 25))
