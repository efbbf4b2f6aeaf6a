package report_test

import (
	"bytes"
	"cmp"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"os"
	"slices"
	"testing"

	"repprof/internal/browsertest"
)

// savePicture saves the verdict and the cost charts, for the README.
func (b *tab) savePicture(path string) {
	b.Resize(1200, 900)
	browsertest.Eval[bool](b.Page, `for (const e of all("section:not(#verdict, #costs), #costs .card:has(table), footer")) e.hidden = true;
		byId("costs").style.padding = "28px 0 24px"; drawChosen({}); scrollTo(0, 0); true`)
	if err := os.WriteFile(path, withFewColours(b, b.Screenshot()), 0o666); err != nil {
		b.Fatal(err)
	}
}

// withFewColours shrinks a PNG by keeping only its 256 commonest colours.
func withFewColours(t testing.TB, file []byte) []byte {
	full, err := png.Decode(bytes.NewReader(file))
	if err != nil {
		t.Fatal(err)
	}
	var colours color.Palette
	counts, bounds := map[color.Color]int{}, full.Bounds()
	for i := range bounds.Dx() * bounds.Dy() {
		c := full.At(i%bounds.Dx(), i/bounds.Dx())
		if counts[c]++; counts[c] == 1 {
			colours = append(colours, c)
		}
	}
	slices.SortStableFunc(colours, func(a, b color.Color) int { return cmp.Compare(counts[b], counts[a]) })
	few := image.NewPaletted(bounds, colours[:min(len(colours), 256)])
	draw.Draw(few, bounds, full, image.Point{}, draw.Src)
	var out bytes.Buffer
	if err := png.Encode(&out, few); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}
