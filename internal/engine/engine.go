// Package engine has the one table of Unreal Engine releases. Every test of a
// release is made against its constants; the net versions at which the wire
// format changes are named in package wire.
package engine

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A Version is an engine's major and minor number. Versions compare as numbers,
// so 5.10 follows 5.4. The zero Version is unknown, and older than any.
type Version int

const minors = 100

// The versions that have stock classes.
const (
	UE4_25 Version = 425
	UE4_26 Version = 426
	UE4_27 Version = 427
	UE5_0  Version = 500
	UE5_1  Version = 501
	UE5_2  Version = 502
	UE5_3  Version = 503
	UE5_4  Version = 504
	UE5_5  Version = 505
	UE5_6  Version = 506
	UE5_7  Version = 507
	UE5_8  Version = 508
)

// Major returns the 5 of 5.7.
func (v Version) Major() int { return int(v) / minors }

// Minor returns the 7 of 5.7.
func (v Version) Minor() int { return int(v) % minors }

func (v Version) String() string { return fmt.Sprintf("%d.%d", v.Major(), v.Minor()) }

// AtLeast reports whether v is that version or a later one.
func (v Version) AtLeast(other Version) bool { return v >= other }

// A Release is a version of the engine, and the net version that it speaks.
type Release struct {
	Version
	NetVersion int
}

var releases = []Release{
	{UE4_25, 14},
	{UE4_26, 16},
	{UE4_27, 17},
	{UE5_0, 23},
	{UE5_1, 30},
	{UE5_2, 32},
	{UE5_3, 32},
	{UE5_4, 34},
	{UE5_5, 36},
	{UE5_6, 42},
	{UE5_7, 43},
	{UE5_8, 44},
}

// Releases returns the table, oldest first.
func Releases() []Release { return slices.Clone(releases) }

// Oldest returns the first release of the table.
func Oldest() Release { return releases[0] }

// Newest returns the last release of the table.
func Newest() Release { return releases[len(releases)-1] }

// Default returns the release that is taken where nothing names one: the newest
// that is checked on real traffic.
func Default() Release { return UE5_7.Release() }

// Release returns the version's row of the table, or the zero Release.
func (v Version) Release() Release {
	i := slices.IndexFunc(releases, func(r Release) bool { return r.Version == v })
	if i < 0 {
		return Release{}
	}
	return releases[i]
}

var versionName = regexp.MustCompile(`(?i)^[ue_ ]*(\d{1,2})\.(\d{1,2})(\..*)?$`)

// Parse reads a name such as "5.3", "UE 5.3.2" or "UE_4.22", whether or not the
// table has it. It returns 0 for any other text.
func Parse(name string) Version {
	parts := versionName.FindStringSubmatch(name)
	if parts == nil {
		return 0
	}
	major, _ := strconv.Atoi(parts[1])
	minor, _ := strconv.Atoi(parts[2])
	return Version(major*minors + minor)
}

// Find returns the release of that name, or an error that lists the known ones.
func Find(name string) (Release, error) {
	r := Parse(name).Release()
	if r == (Release{}) {
		return r, fmt.Errorf("unknown engine %.60q; it should be one of: %s", name, strings.Join(Names(), ", "))
	}
	return r, nil
}

// Names returns the name of each release, oldest first.
func Names() []string {
	names := make([]string, len(releases))
	for i, r := range releases {
		names[i] = r.String()
	}
	return names
}

// Speaking returns the releases that may speak a net version, oldest first. Two
// can share one. Between releases it takes the nearest, and on a tie the newer.
// Each has netVersion as its own.
func Speaking(netVersion int) []Release {
	away := func(r Release) int { return max(r.NetVersion-netVersion, netVersion-r.NetVersion) }
	nearest := releases[0]
	for _, r := range releases {
		if away(r) <= away(nearest) {
			nearest = r
		}
	}
	var found []Release
	for _, r := range releases {
		if r.NetVersion == nearest.NetVersion {
			found = append(found, Release{r.Version, netVersion})
		}
	}
	return found
}

// congestionBitVersion is the net version of the 6.0 development branch.
const congestionBitVersion = 45

// CheckNetVersion returns an error for a net version whose packets cannot be read.
func CheckNetVersion(netVersion int) error {
	switch oldest, newest := Oldest(), Newest(); {
	case netVersion == congestionBitVersion:
		return fmt.Errorf("net version %d, of the Unreal Engine 6.0 development branch, is not supported: where its packets hold the congestion bit is not known. The newest that can be read is %d (%s)",
			netVersion, newest.NetVersion, newest)
	case netVersion < oldest.NetVersion || netVersion > newest.NetVersion:
		return fmt.Errorf("net version %d is not supported: it should be from %d to %d", netVersion, oldest.NetVersion, newest.NetVersion)
	}
	return nil
}
