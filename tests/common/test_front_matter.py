import yaml

from common.front_matter import join_page, page_with, split_page


def test_a_new_page_reads_back_as_it_was_written():
    keys = {"title": "Daně: 2027", "tools": ["a", "b"], "sources": [{"path": "x", "at": "1"}]}
    page = page_with(keys, "Text\n---\nMore\n")
    front, body = split_page(page)
    assert (yaml.safe_load(front), body) == (keys, "Text\n---\nMore\n")
    assert "tools: [a, b]\n" in front
    assert join_page(front, body) == page


def test_a_page_with_no_front_matter_stays_without():
    assert join_page(*split_page("# Title\n")) == "# Title\n"
