package importer

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"repprof/replication/schema/importer/internal/ini"
)

// A setting is one line of an .ini file.
type setting struct {
	ini.Setting
	at place
}

// number reads a setting into a key of the schema.
func (im *importer) number(into map[string]int, key string, s setting, least, most int) {
	n, err := strconv.Atoi(s.Word())
	if err != nil || n < least || n > most {
		im.warn(s.at, "%s is left out: %.40q is not a whole number from %d to %d", s.Key, s.Value, least, most)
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
		for _, line := range file.settings {
			s := setting{line, place{file.name, line.Line}}
			switch {
			case strings.HasSuffix(s.Key, "redirects"):
				im.redirects.add(line)
			case strings.Contains(s.Section, "gameplaytags"):
				im.tagSetting(&tags, s)
			case s.Key == "maxclientrate" || s.Key == "maxinternetclientrate":
				if strings.HasSuffix(s.Section, "netdriver") && !strings.Contains(s.Section, "demo") {
					im.number(rates, s.Section+s.Key, s, 1, math.MaxInt32)
				}
			case s.Key == "net.maxconstructedpartialbunchsizebytes":
				im.number(out.limits, "max_bunch_bytes", s, 1, 1<<28)
			case s.Key == "net.partialbunchreliablethreshold":
				im.number(out.limits, "partial_reliable_threshold", s, 0, 1<<16)
			case s.Key == "net.maxnumberofallowedtarraychangesperupdate":
				im.number(out.limits, "fast_array_changes", s, 1, 1<<24)
			case s.Key == "net.maxrpcpernetupdate":
				im.number(out.limits, "multicasts_per_update", s, 1, 1<<16)
			case s.Key == "net.supportfastarraydelta":
				im.allPlain = !s.On()
			case s.Key == "net.magicheader" && len(s.Word()) <= 32 && strings.Trim(s.Word(), "01") == "":
				out.wire["magic_bits"] = len(s.Word())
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
		im.warn(tags.table.at, "the tags in the data table %s cannot be read, so tags.names lacks them; give tags.bits or tags.names in an overlay", tags.table.Value)
	}
}

type tagLists struct {
	listed, common []string
	table          *setting
}

func (im *importer) tagSetting(tags *tagLists, s setting) {
	switch s.Key {
	case "fastreplication":
		im.out.fastTags = new(s.On())
	case "numbitsforcontainersize":
		im.number(im.out.tags, "container_count_bits", s, 1, 16)
	case "netindexfirstbitsegment":
		im.number(im.out.tags, "first_segment", s, 0, 32)
	case "gameplaytaglist", "restrictedgameplaytaglist":
		tags.listed = s.editTags(tags.listed)
	case "commonlyreplicatedtags":
		tags.common = s.editTags(tags.common)
	case "gameplaytagtablelist":
		if s.Op != '-' && s.Op != '!' {
			tags.table = &s
		}
	}
}

func (s setting) editTags(list []string) []string {
	tag := cmp.Or(s.Field("Tag", "TagName"), s.Value)
	switch s.Op {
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
