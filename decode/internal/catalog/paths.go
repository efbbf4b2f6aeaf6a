package catalog

import "strings"

const digits = "0123456789"

// WithoutPIE removes the "UEDPIE_n_" that play in editor puts in a map's name.
func WithoutPIE(path string) string {
	before, after, found := strings.Cut(path, "UEDPIE_")
	if rest := strings.TrimLeft(after, digits); found && len(rest) < len(after) && strings.HasPrefix(rest, "_") {
		return before + rest[1:]
	}
	return path
}

// WithoutSuffix removes what makes an object's name unique: "_UAID_…", or a number.
func WithoutSuffix(name string) string {
	if before, _, found := strings.Cut(name, "_UAID_"); found && before != "" {
		return before
	}
	stem := strings.TrimRight(name, digits)
	if before, found := strings.CutSuffix(stem, "_"); found && before != "" && len(stem) < len(name) {
		return before
	}
	return name
}

// Path returns an exported object's name with those of its outers. It makes the text
// once, though every client is sent it.
func (c *Catalog) Path(guids *View, guid uint64) string {
	const maxPaths, maxPathBytes = 1 << 12, 1024
	c.path = guids.AppendPath(c.path[:0], guid)
	c.path = c.path[:min(len(c.path), maxPathBytes)]
	path, known := c.paths[string(c.path)]
	if !known {
		if c.paths == nil || len(c.paths) >= maxPaths {
			c.paths = map[string]string{}
		}
		raw := string(c.path)
		path = WithoutPIE(raw)
		c.paths[raw] = path
	}
	return path
}
