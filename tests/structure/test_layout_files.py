"""A saved layout whose values contradict each other is refused."""

import pytest

from pdfexorcist.model.errors import InputError
from pdfexorcist.model.layout import Layout
from pdfexorcist.model.structure_input import (
    StructureInput,
    decode_structure_inputs,
    encode_structure_inputs,
)
from pdfexorcist.model.tags import TaggedCell, TaggedTable

DANGLING_TAG = TaggedTable(rows=((TaggedCell(tokens=(7,)),),))


@pytest.mark.parametrize(
    ("layout", "cause"),
    [
        (Layout(width=0, height=700, tokens=()), "page size"),
        (Layout(width=600, height=700, tokens=(), tagged_tables=(DANGLING_TAG,)), "token 7"),
    ],
)
def test_contradictory_layout_is_refused_with_its_cause(layout, cause):
    content = encode_structure_inputs([StructureInput(page=1, layout=layout)])
    with pytest.raises(InputError, match=cause):
        decode_structure_inputs(content, "page.json")
