{#
    A pre-hook and its post-hook. Between them, DuckDB does not swap the sides of a join by its
    estimates: it holds the smaller table, on the right, and streams the left.
#}
{% macro fix_join_sides() %}
    set disabled_optimizers = 'build_side_probe_side'
{% endmacro %}

{% macro free_join_sides() %}
    reset disabled_optimizers
{% endmacro %}
