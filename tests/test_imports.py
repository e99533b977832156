from graphlib import TopologicalSorter

import grimp


def test_no_module_imports_itself_by_way_of_another():
    graph = grimp.build_graph("psrviz", cache_dir=None)
    imports = {name: graph.find_modules_directly_imported_by(name) for name in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) == len(imports) > 100
