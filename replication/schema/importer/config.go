package importer

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A setting is one line of an .ini file. Its section and key are in lower case.
type setting struct {
	section, key, value string
	op                  byte // '+', '-', '.', '!' or 0
	at                  place
}

func parseINI(name, text string) (settings []setting) {
	section, number := "", 0
	for line := range strings.Lines(text) {
		number++
		line = strings.TrimSpace(line)
		key, value, ok := strings.Cut(line, "=")
		switch {
		case strings.HasPrefix(line, "["):
			section, _, _ = strings.Cut(strings.ToLower(line[1:]), "]")
		case ok && key != "" && key[0] != ';':
			s := setting{section: section, value: strings.Trim(strings.TrimSpace(value), `"`), at: place{name, number}}
			if strings.IndexByte("+-.!", key[0]) >= 0 {
				s.op, key = key[0], key[1:]
			}
			s.key = strings.ToLower(strings.TrimSpace(key))
			settings = append(settings, s)
		}
	}
	return settings
}

// word returns the value without any comment behind it.
func (s setting) word() string {
	word, _, _ := strings.Cut(s.value, ";")
	word, _, _ = strings.Cut(word, "//")
	return strings.ToLower(strings.Trim(word, "\" \t"))
}

func (s setting) on() bool { return slices.Contains([]string{"true", "yes", "on", "1"}, s.word()) }

// number reads a setting into a key of the schema.
func (im *importer) number(into map[string]int, key string, s setting, least, most int) {
	n, err := strconv.Atoi(s.word())
	if err != nil || n < least || n > most {
		im.warn(s.at, "%s is left out: %.40q is not a whole number from %d to %d", s.key, s.value, least, most)
		return
	}
	into[key] = n
}

func (im *importer) readConfig(t *tree) {
	out := &im.out
	out.wire, out.limits, out.tags = map[string]int{}, map[string]int{}, map[string]int{}
	rates := map[string]int{}
	var tags tagLists
	for _, file := range t.config {
		for _, s := range parseINI(file.name, file.text) {
			switch {
			case strings.Contains(s.section, "gameplaytags"):
				im.tagSetting(&tags, s)
			case s.key == "maxclientrate" || s.key == "maxinternetclientrate":
				if strings.HasSuffix(s.section, "netdriver") && !strings.Contains(s.section, "demo") {
					im.number(rates, s.section+s.key, s, 1, math.MaxInt32)
				}
			case s.key == "net.maxconstructedpartialbunchsizebytes":
				im.number(out.limits, "max_bunch_bytes", s, 1, 1<<28)
			case s.key == "net.partialbunchreliablethreshold":
				im.number(out.limits, "partial_reliable_threshold", s, 0, 1<<16)
			case s.key == "net.maxnumberofallowedtarraychangesperupdate":
				im.number(out.limits, "fast_array_changes", s, 1, 1<<24)
			case s.key == "net.supportfastarraydelta":
				im.allPlain = !s.on()
			case s.key == "net.magicheader" && len(s.word()) <= 32 && strings.Trim(s.word(), "01") == "":
				out.wire["magic_bits"] = len(s.word())
			}
		}
	}
	for _, rate := range rates {
		out.limits["client_rate"] = min(cmp.Or(out.limits["client_rate"], rate), rate)
	}
	if len(t.config) > 0 {
		out.tagNames = numberTags(append(tags.listed, im.tags...), tags.common)
	}
	if out.fastTags != nil && *out.fastTags && tags.table != nil {
		im.warn(tags.table.at, "the tags in the data table %s cannot be read, so tags.bits and tags.names may be wrong; set them in an overlay", tags.table.value)
	}
}

type tagLists struct {
	listed, common []string
	table          *setting
}

var tagPattern = regexp.MustCompile(`(?i)[(,]\s*Tag(?:Name)?\s*=\s*"?([^",)]+)`)

func (im *importer) tagSetting(tags *tagLists, s setting) {
	switch s.key {
	case "fastreplication":
		im.out.fastTags = new(s.on())
	case "numbitsforcontainersize":
		im.number(im.out.tags, "container_count_bits", s, 1, 16)
	case "netindexfirstbitsegment":
		im.number(im.out.tags, "first_segment", s, 0, 32)
	case "gameplaytaglist", "restrictedgameplaytaglist":
		tags.listed = s.editTags(tags.listed)
	case "commonlyreplicatedtags":
		tags.common = s.editTags(tags.common)
	case "gameplaytagtablelist":
		if s.op != '-' && s.op != '!' {
			tags.table = &s
		}
	}
}

func (s setting) editTags(list []string) []string {
	tag := s.value
	if match := tagPattern.FindStringSubmatch(s.value); match != nil {
		tag = strings.TrimSpace(match[1])
	}
	switch s.op {
	case '!': // clears what the engine's own files list, which is nothing
		return list
	case '-':
		return slices.DeleteFunc(list, func(t string) bool { return strings.EqualFold(t, tag) })
	}
	return append(list, tag)
}

// numberTags lists tags by their index on the wire: sorted, with their parents,
// and then each commonly replicated one swapped to the front.
func numberTags(tags, common []string) []string {
	var all []string
	seen := map[string]bool{}
	for _, tag := range tags {
		for tag = strings.Trim(tag, ". \t"); tag != "" && len(tag) <= maxNameLength && !seen[strings.ToLower(tag)]; {
			seen[strings.ToLower(tag)] = true
			all = append(all, tag)
			tag = strings.TrimSpace(tag[:max(strings.LastIndexByte(tag, '.'), 0)])
		}
	}
	slices.SortFunc(all, compareNames)
	front := 0
	for _, tag := range common {
		if i := slices.IndexFunc(all, func(t string) bool { return strings.EqualFold(t, tag) }); i >= front {
			all[front], all[i] = all[i], all[front]
			front++
		}
	}
	return all
}
