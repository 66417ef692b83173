"""What a run would do, and how its way of batching compares with the others."""

from typing import Any

from orgbrief.budget import size
from orgbrief.enrichment import plan
from orgbrief.enrichment.walk import Walk
from orgbrief.quoting import as_text


def preview(walk: Walk) -> dict[str, Any]:
    units, window = walk.units(), walk.window
    ways = {
        "fixed windows": plan.batches_of(([section] for unit in units for section in unit), window),
        "whole sections": plan.batches_of(units, window),
        "layers": [batch for layer in plan.layers_of(units, walk.references, window) for batch in layer],
    }
    batches = []
    for number, layer in enumerate(walk.layers(), 1):
        for batch in layer:
            pages = walk.task(batch).request["pages"]
            paths, text_bytes = [page["path"] for page in pages], sum(size(page["text"]) for page in pages)
            batches.append({"layer": number, "pages": paths, "sections": len(batch), "bytes": text_bytes})
    outside = {way: (len(its), *plan.references_outside(its, walk.references)) for way, its in ways.items()}
    return {
        "mode": walk.checkpoint.mode,
        "batches": batches,
        "references": {
            way: dict(zip(("batches", "outside", "ahead"), row, strict=True)) for way, row in outside.items()
        },
    }


def preview_text(data: dict[str, Any]) -> str:
    batches = data["batches"]
    if not batches:
        return "Every page has its notes."
    lines = ["batch  layer  sections    bytes  pages"]
    for number, batch in enumerate(batches, 1):
        first, *others = batch["pages"] or ["-"]
        pages = f"{as_text(first)} and {len(others)} more" if others else as_text(first)
        lines.append(f"{number:5}  {batch['layer']:5}  {batch['sections']:8}  {batch['bytes']:7,}  {pages}")
    sections, text_bytes = (sum(batch[key] for batch in batches) for key in ("sections", "bytes"))
    lines += [f"In all: {len(batches):,} batches, {sections:,} sections, {text_bytes:,} bytes.", ""]
    lines.append("References that fall outside their batch:")
    lines += [
        f"  {way:15} {row['outside']:6,} ({row['ahead']:,} to a later batch), in {row['batches']:,} batches"
        for way, row in data["references"].items()
    ]
    return "\n".join(lines)
