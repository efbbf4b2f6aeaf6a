package budget

import (
	"strings"

	"repprof/internal/names"
)

// Blueprints that share a name go by their paths, such as "/Game/A/BP_Door.BP_Door_C".

// matchName also tries a name without its package. Otherwise a class would slip out
// from under "BP_*" on the day that it gains a namesake.
func matchName(pattern, name string) bool {
	if names.Match(pattern, name) {
		return true
	}
	if !strings.HasPrefix(name, "/") {
		return false
	}
	_, short, dotted := strings.Cut(name, ".")
	return dotted && names.Match(pattern, short)
}

// cutClass splits "Class.Name", where the class may be a path.
func cutClass(name string) (class, rest string, found bool) {
	class, rest, found = strings.Cut(name, ".")
	if !strings.HasPrefix(name, "/") {
		return class, rest, found
	}
	short, after, dotted := strings.Cut(rest, ".")
	if !dotted {
		return class + "*", rest, found // a wildcard may stand for the rest of the path
	}
	return class + "." + short, after, true
}
