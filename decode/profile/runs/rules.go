package runs

import (
	"cmp"
	"maps"
	"slices"

	"repprof/decode/profile"
	"repprof/decode/profile/internal/tally"
	"repprof/internal/units"
	"repprof/replication/schema"
)

// model says how each field of a profile is summed; rule.go has the words. A test
// fails for a field that is not here.
var model = newTable(
	of[profile.Profile](
		same("Format", "WarmupSeconds"), most("Version"), least("StartedAt"),
		add("ClientSeconds", "SteadySeconds", "JoinSeconds"),
		custom(sharedLabels, "Labels"), joined("Runs", "Samples"), union("Parents"), custom(largestBunches, "Bunches"),
		each("Spreads", "Source", "Engine", "Limits", "Totals", "Gaps", "Iris", "Handlers", "Timeline", "Evidence"),
		each("Costs", "Properties", "Classes", "Structs", "Actors", "Exports", "Declared", "Mismatches", "Incomplete", "Buffers", "Suggestions"),
		elsewhere("DurationSeconds", "Connections"),
		// Findings are worked out anew. The others hold only for the packets of one run.
		leftOut("Findings", "Breakdowns"),
	),
	of[profile.Source](
		same("Kind"), add("Runs", "Ignored"), union("Files", "Servers", "Warnings"), most("Identified"),
		least("FromSeconds"), ifBoth(most("UntilSeconds")), custom(connectionFilter, "Connection"),
	),
	of[profile.Engine](whole("NetVersion")),
	of[profile.Limits](custom(lowestLimits,
		"ReliableBuffer", "MaxBunchBytes", "PartialReliableThreshold", "FastArrayChanges", "ClientRate", "MulticastsPerUpdate", "Assumed")),
	of[profile.Totals](
		add("Packets", "Bunches", "Bits", "TransportBits", "BlockPayloadBits", "Connections"), most("MostConnections"),
		each("Categories", "Down", "Up"),
	),
	of[profile.Traffic](each("Usage", "Categories", "JoinCategories", "Unowned", "ByCategory")),
	of[profile.Categories](add("Handshake", "PacketHeader", "BunchHeader", "Resent", "Control", "Export", "Spawn",
		"BlockHeader", "Property", "FastArray", "RPC", "Unattributed")),
	of[profile.Gaps](
		add("LateConnections", "OneWayConnections", "MissedPackets", "DroppedPackets", "CutPackets", "BrokenPackets", "OversizedPackets"),
		add("RepeatedPackets", "ClockSteps", "ClockBackSeconds", "ClockForwardSeconds"),
		union("CutFiles"), first("First"), add("UnreadableConnections"), first("FirstUnreadable", "UnreadableCause"),
	),
	of[profile.Iris](add("Connections", "StateBits", "CombinedBits", "UnknownClassBits", "DebugBits"), same("Layout")),
	of[profile.Handlers](same("Encryption"), add("DecryptedPackets", "NoKeyPackets", "WrongKeyPackets", "DamagedPackets",
		"CompressedPackets", "CompressedBits", "UncompressedBits")),
	of[profile.Timeline](add("ClientMillis"), each("Down", "Up"), elsewhere("StartSeconds", "BucketSeconds", "Buckets"), leftOut("Marks")),
	of[profile.Lane](add("Overhead", "Rest"), most("Depth")),

	of[profile.Usage](
		custom(mergeSizes, "Sizes", "P99Bits"), add("Count", "Bits", "JoinCount", "JoinBits"), highest("MaxBits", "Largest"),
		each("Worst", "Spreads"),
	),
	of[profile.Worst](each("MeanRate", "PeakRate", "PeakCalls", "JoinBits")),
	of[profile.Figure](whole("Value")),
	of[profile.RunSpreads](each("DurationSeconds", "ClientSeconds", "MostConnections")),
	of[profile.UsageSpreads](each("Rate", "Count", "MaxBits", "P99Bits", "MeanRate", "PeakRate", "PeakCalls", "JoinBits")),
	of[profile.Spread](custom(mergeSpread, "Runs", "Least", "Most", "Mean", "StdDev")),

	of[profile.Cost](
		key("Class", "Name", "Kind", "Direction"), ranked("Bits"), each("Usage", "Members", "FastArray"),
		add("ValueBits", "EstimatedBits", "ReliableCount"), most("Inferred"), ifBoth(add("Series")), elsewhere("Instances"),
		ifBoth(most("MaxWholeBits")), same("Property", "Type", "Condition", "Source", "To"),
	),
	of[profile.Member](key("Name"), ranked("Bits"), add("Count", "Bits", "JoinBits"), most("MaxBits"), same("Type", "Source"), each("Members")),
	of[profile.FastArray](
		add("Adds", "Changes", "Deletes", "HeaderBits", "DeleteBits", "ItemBits"), ifBoth(add("WholeBits")),
		most("MaxItems"), each("MaxChanges", "MaxDeletes"),
	),
	of[profile.Class](
		key("Name", "Direction"), ranked("Bits"), custom(rowsOfWorseSecond, "PeakRows"), each("Usage"), add("UnattributedBits"), elsewhere("Instances"),
		ifBoth(most("Known")), most("Actor", "StandIn", "ObjectName", "FastArrayLike", "InferredObjects"),
		common("RuledOut"), union("Alternatives"), same("Parent", "Source"),
	),
	of[profile.Struct](
		key("Name"), ranked("Bits"), each("Down", "Up", "Members"), add("Count", "Bits"), most("MaxBits"),
		custom(structP99, "P99Bits"), same("Source"), union("Classes"),
	),
	of[profile.Actor](
		key("Class", "Direction"), ranked("Bits"), each("Usage", "Categories", "JoinCategories", "Rows"),
		add("Opens"), most("Inferred"), ifBoth(add("Series")), elsewhere("Instances"),
	),
	of[profile.ActorRow](key("Cost"), ranked("Bits"), add("Count", "Bits", "JoinBits")),
	of[profile.Export](
		key("Path"), ranked("Bits"), add("Count", "Bits", "Repeats", "RepeatBits", "JoinBits", "JoinRepeatBits"),
		first("FirstRepeat"), each("Actors"), ifBoth(add("Series")),
	),
	of[profile.Suggestion](
		key("Change", "Direction"), ranked("SavingBits"), add("SavingBits", "AloneBits"), each("Parts"), most("Inferred"),
		same("ID", "Subject", "Action", "Tradeoff", "Code", "Source"),
	),
	of[profile.Share](key("Name"), ranked("Bits"), add("Bits")),
	// Where builds differ, the gate must see the larger declaration.
	of[schema.Size](key("Kind", "Class", "Name"), whole("Unbounded", "MaxBits")),
	of[profile.Mismatch](key("Class"), ranked("Bits"), add("Blocks", "Bits"), first("First", "Handle", "Detail"), same("Source"), union("Structs")),
	of[profile.Incomplete](key("Kind", "Name"), whole()),

	// Connections are summed only past their bound, into the one named Other.
	of[profile.Connection](
		same("ID"), add("Merged", "Seconds", "SteadySeconds"), least("StartSeconds"), most("EndSeconds", "RateLimit"), each("Down", "Up"),
		leftOut("Run", "Address", "Late", "Unreadable", "RoundTripMS", "ExportAckMS", "SilentSeconds", "Close", "CloseText"),
	),
	of[profile.Flow](
		each("Usage"), add("Packets", "TransportBits", "LostPackets", "MissedPackets", "ResentBunches", "Series"),
		highest("ReliablePeak", "Buffer"), most("Depth"), leftOut("Rows", "PeakRows"),
	),
	of[profile.Buffer](key("Subject"), ranked("Depth").upTo(maxCulprits), whole("Depth")),

	of[profile.Evidence](each("Overflows", "Stalls", "Saturations", "Splits", "Streaks", "Multicasts", "Races", "Shifts",
		"Repeats", "Values", "Audiences", "Unmapped", "Resyncs", "Silences", "EqualCalls")),
	of[profile.Overflow](key("Buffer.Subject"), highest("Stated", "Close", "Buffer"), add("Connections")),
	of[profile.Stall](key("Subject", "Direction"), whole("WaitSeconds")),
	of[profile.Saturation](key("Cost", "Burst"), custom(worseSaturation, "Place", "RateLimit", "Rate", "DebtBits", "Share")),
	of[profile.Split](key("Cost"), add("Updates", "Promoted"), most("OneActor"), highest("Pieces", "Place")),
	of[profile.Streak](key("Cost"), whole("CallRate")),
	of[profile.Multicast](key("Cost"), add("Updates", "Pairs", "Connections"), highest("MostCalls", "Place")),
	of[profile.Race](key("Cost", "State"), add("Calls", "Followed"), first("Place")),
	of[profile.Shift](key("Cost"), add("Updates", "FastBits"), highest("Moved", "Place")),
	of[profile.Repeat](key("Cost"), add("Items", "Unchanged", "Bits", "Readded", "Updates", "EmptyUpdates"), first("Place")),
	of[profile.Values](key("Cost"), add("Items", "NewItems", "ChangedItems"), ifBoth(most("Packable")), first("Place"), each("Fields")),
	of[profile.Field](
		key("Name"), same("Type", "Source"), add("Count", "Bits"), most("Direct"),
		ifBoth(most("Width", "Needed", "Distinct")), ifBoth(add("Numbers")),
	),
	of[profile.Audience](key("Cost"), add("OwnerBits", "OtherBits", "Connections"), first("Place")),
	of[profile.Unmapped](key("Cost"), whole("References")),
	of[profile.Silence](key("Direction"), add("Connections"), custom(worseSilence, "Place", "LengthSeconds", "Final", "Closed", "Packets", "Bits", "Depth")),
	of[profile.EqualCalls](key("Cost"), add("Calls", "Bits"), highest("Most", "Place")),
	of[profile.Resync](key("Direction"), add("Packets", "Connections"), first("Place")),
)

func sharedLabels(a, b *profile.Profile) {
	maps.DeleteFunc(a.Labels, func(key, value string) bool {
		other, has := b.Labels[key]
		return !has || other != value
	})
}

func connectionFilter(a, b *profile.Source) {
	if a.Connection != b.Connection {
		a.Connection = "some"
	}
}

// lowestLimits lets no run look further from a limit than it was. A limit in which
// runs differ holds for only some, so it becomes a guess.
func lowestLimits(a, b *profile.Limits) {
	assumed := slices.Concat(a.Assumed, b.Assumed)
	lower := func(key string, limit *int, other int) {
		if *limit != other {
			*limit, assumed = min(*limit, other), append(assumed, key)
		}
	}
	lower("reliable_buffer", &a.ReliableBuffer, b.ReliableBuffer)
	lower("max_bunch_bytes", &a.MaxBunchBytes, b.MaxBunchBytes)
	lower("partial_reliable_threshold", &a.PartialReliableThreshold, b.PartialReliableThreshold)
	lower("fast_array_changes", &a.FastArrayChanges, b.FastArrayChanges)
	lower("client_rate", &a.ClientRate, b.ClientRate)
	lower("multicasts_per_update", &a.MulticastsPerUpdate, b.MulticastsPerUpdate)
	slices.Sort(assumed)
	a.Assumed = slices.Compact(assumed)
}

// mergeSizes must come before the rules that change the counts. If either has no
// sizes, the higher percentile is the least that is sure to hold.
func mergeSizes(a, b *profile.Usage) {
	sizes, complete := sizesOf(a, b)
	largest := max(a.MaxBits, b.MaxBits)
	if complete {
		a.Sizes, a.P99Bits = sizes.Pairs(largest), sizes.P99(largest)
	} else {
		a.Sizes, a.P99Bits = nil, max(a.P99Bits, b.P99Bits)
	}
}

func structP99(a, b *profile.Struct) {
	a.P99Bits = max(a.P99Bits, b.P99Bits)
	sizes, complete := sizesOf(&a.Down, &a.Up)
	if complete {
		a.P99Bits = sizes.P99(a.MaxBits)
	}
}

func sizesOf(usages ...*profile.Usage) (sizes tally.Sizes, complete bool) {
	for _, u := range usages {
		if u.Count > 0 && len(u.Sizes) == 0 {
			return sizes, false
		}
		for _, pair := range slices.Backward(u.Sizes) { // the largest first, so that it grows once
			sizes.Add(pair[0], pair[1])
		}
	}
	return sizes, true
}

// worseSaturation compares each with its own connection's limit.
func worseSaturation(a, b *profile.Saturation) {
	load := func(s *profile.Saturation) float64 {
		if s.Burst {
			return units.Ratio(s.DebtBits, s.RateLimit)
		}
		return units.Ratio(s.Rate, s.RateLimit)
	}
	if cmp.Or(cmp.Compare(load(a), load(b)), compareOf(b, a)) < 0 {
		*a = *b
	}
}

// worseSilence puts one that ended a connection before any other.
func worseSilence(a, b *profile.Silence) {
	x, y := *a, *b
	x.Connections, y.Connections = 0, 0
	if y.Final && !x.Final || y.Final == x.Final && cmp.Or(cmp.Compare(x.LengthSeconds, y.LengthSeconds), compareOf(&y, &x)) < 0 {
		y.Connections = a.Connections
		*a = y
	}
}

// largestBunches keeps one for each culprit, which is the largest row in it.
func largestBunches(a, b *profile.Profile) {
	list := append(a.Bunches, b.Bunches...)
	slices.SortFunc(list, func(x, y profile.Bunch) int { return cmp.Or(cmp.Compare(y.Bits, x.Bits), compareOf(&x, &y)) })
	seen := map[[2]string]bool{}
	list = slices.DeleteFunc(list, func(u profile.Bunch) bool {
		culprit := [2]string{string(u.Direction)}
		if len(u.Contents) > 0 {
			culprit[1] = u.Contents[0].Subject
		}
		again := seen[culprit]
		seen[culprit] = true
		return again
	})
	a.Bunches = list[:min(len(list), maxBunches)]
}
