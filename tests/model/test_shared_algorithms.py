from pdfexorcist.model.bidi import reorder_right_to_left
from pdfexorcist.model.graph import find_connected_components


def test_components_keep_node_order():
    edges = [("e", "c"), ("d", "b"), ("c", "a"), ("a", "e")]
    assert find_connected_components("abcdef", edges) == [["a", "c", "e"], ["b", "d"], ["f"]]


def test_number_in_right_to_left_text_keeps_its_digit_order():
    rightmost_first = "אב" + "1,204"[::-1] + "ג"
    assert "".join(reorder_right_to_left(rightmost_first, str)) == "אב1,204ג"
