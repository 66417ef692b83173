"""Prints the speed benchmark's tables, and each ratio beside its target."""


def print_table(columns):
    """`columns` has, by heading, the costs by job."""
    print(f"\n| | {' | '.join(columns)} |\n|---|{'---|' * len(columns)}")
    for name in dict.fromkeys(name for costs in columns.values() for name in costs):
        print(f"| {name} | {' | '.join(str(costs.get(name, '')) for costs in columns.values())} |")
    print(flush=True)


def print_figure(name, figure, most):
    print(f"{name}: {figure:.2f} (at most {most:.3g}){'' if figure <= most else '  MISSED'}", flush=True)


def print_ratios(costs, *targets):
    """A target is what is timed, what it is set against, and the most that the ratio should be."""
    for name, other, most in targets:
        if other in costs:
            print_figure(f"{name} / {other}", costs[name].seconds / costs[other].seconds, most)
