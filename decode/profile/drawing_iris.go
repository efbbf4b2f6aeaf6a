package profile

import (
	"fmt"

	"repprof/decode/profile/internal/sum"
	"repprof/decode/span"
)

// isInside reports whether an Iris batch lies in its packet, and is not joined from parts.
func (d *drawing) isInside(batch *span.Bunch) bool {
	return batch.Flags.Has(span.Iris) && int(batch.Start) < d.p.Bits
}

// dataStream draws a bunch of Iris with the batches that lie in it.
func (d *drawing) dataStream(u *span.Bunch) Part {
	part := Part{Kind: "bunch", Name: fmt.Sprintf("channel %d: Iris", u.Channel), Bits: int64(u.HeaderBits + u.Bits)}
	part.add(overheadPart(span.BunchHeader, "bunch header", u.HeaderBits))
	rest := Part{Kind: "piece", Name: "stream headers, tokens, parts, and what belongs to no actor"}
	for i := range d.p.Bunches {
		b := &d.p.Bunches[i]
		if b.Flags.Has(span.OnWire) || !d.isInside(b) || b.Start < u.Start || b.Start >= u.Start+u.Bits {
			continue
		}
		if d.room <= 0 {
			rest = Part{Kind: "block", Name: "more batches"}
			break
		}
		part.add(d.batch(b))
	}
	part.fill(rest)
	return part
}

// batch draws one actor's share of Iris. Its headers are scattered, and are drawn as one.
func (d *drawing) batch(u *span.Bunch) Part {
	blocks := d.p.Blocks[u.Blocks.From:u.Blocks.To]
	headers, read := int32(0), u.SpawnBits+u.ExportBits
	for _, k := range blocks {
		headers, read = headers+k.HeaderBits, read+k.HeaderBits+k.Bits
	}
	part := Part{Kind: "block", Name: sum.Tidy(u.Class.Name), Bits: int64(max(u.Bits, read))}
	part.add(overheadPart(span.BlockHeader, "batch header", headers))
	part.add(overheadPart(span.Spawn, "creation header", u.SpawnBits))
	rest := Part{Kind: "piece", Name: "read with a later packet"}
	for _, k := range blocks {
		d.room--
		if d.room < 0 {
			rest = Part{Kind: "block", Name: "more blocks"}
			break
		}
		for _, s := range d.p.Spans[k.Spans.From:k.Spans.To] {
			part.add(Part{Kind: s.Row.Kind.String(), Name: d.name(&s), Bits: int64(s.Bits)})
		}
	}
	part.add(overheadPart(span.Export, "exports", u.ExportBits))
	part.fill(rest)
	return part
}
