package asset

import "repprof/internal/engine"

// A Version is the format of one file, which is that of its last save.
type Version struct {
	UE4, UE5 int32 // UE5 is 0 in a file of UE4
	// The custom versions that matter. Each is -1 if the file lacks it.
	core, framework, release int32
}

// The summary's first number counts down as the summary changes.
const (
	legacyOldest = -6
	legacyUE5    = -8
	legacyNewest = -9
)

// The values of Version.UE4 at which the format changes.
const (
	ue4Oldest         = 504
	ue4Dependencies   = 507
	ue4Template       = 508
	ue4SetAndMapTags  = 509
	ue4WideOffsets    = 511
	ue4LocalizationID = 516
	ue4ImportPackage  = 520
	ue4Newest         = 522
)

// The values of Version.UE5 at which it changes.
const (
	ue5Optional      = 1003
	ue5Doubles       = 1004
	ue5NoExportGUID  = 1005
	ue5Inherited     = 1006
	ue5SoftPaths     = 1008
	ue5ScriptOffsets = 1010
	ue5TagExtensions = 1011
	ue5TypeNames     = 1012
	ue5SavedHash     = 1016
	ue5Newest        = 1018
)

// The GUIDs of the custom versions, as they lie in a file.
const (
	coreGUID      = "\x3c\xc1\x5e\x37\xfb\x48\xe4\x06\xf0\x84\x00\xb5\x7e\x71\x2a\x26"
	frameworkGUID = "\x3f\x74\xfc\xcf\x80\x44\xb0\x43\xdf\x14\x91\x93\x73\x20\x1d\x17"
	releaseGUID   = "\x22\xd5\x54\x9c\xbe\x4f\x26\xa8\x46\x07\x21\x94\xd0\x82\xb4\x61"
)

func (v Version) hasWideEnums() bool        { return v.isAfter425() || v.core >= 2 }       // 4.15
func (v Version) hasChildArrays() bool      { return v.isAfter425() || v.framework >= 29 } // 4.18
func (v Version) hasConditions() bool       { return v.isAfter425() || v.release >= 21 }   // 4.23
func (v Version) hasInlineProperties() bool { return v.isAfter425() || v.core >= 4 }       // 4.25

// isAfter425 settles the layout without the custom versions, which a file need not list.
func (v Version) isAfter425() bool { return v.UE4 >= ue4ImportPackage }

// HasDoubles reports whether the file tells a float from a double. If it does
// not, UE5 loads each float as a double.
func (v Version) HasDoubles() bool { return v.UE5 >= ue5Doubles }

// savedBy has the least and the most Version.UE5 of each release. In UE4 both are 0.
var savedBy = map[engine.Version][2]int32{
	engine.UE5_0: {1, 1005}, engine.UE5_1: {1005, 1008}, engine.UE5_2: {1009, 1009}, engine.UE5_3: {1009, 1010},
	engine.UE5_4: {1010, 1012}, engine.UE5_5: {1013, 1016}, engine.UE5_6: {1014, 1017},
	engine.UE5_7: {1017, ue5Newest}, engine.UE5_8: {ue5Newest, ue5Newest},
}

// MayBeFrom reports whether that release can have saved the file.
func (v Version) MayBeFrom(release engine.Version) bool {
	span := savedBy[release]
	return span[0] <= v.UE5 && v.UE5 <= span[1]
}
