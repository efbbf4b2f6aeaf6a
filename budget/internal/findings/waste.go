package findings

import (
	"cmp"
	"fmt"
	"slices"

	"repprof/decode/profile"
	"repprof/internal/units"
)

const (
	leastShifts        = 3
	leastMoved         = 8
	leastJudgedItems   = 100
	leastJudgedUpdates = 20
	unchangedPercent   = 50
	leastValues        = 200
	leastAudience      = 3
	othersPercent      = 60
	handleBits         = 8
)

func (j *judge) arrayShift() {
	for _, s := range j.Evidence.Shifts {
		if s.Updates < leastShifts {
			continue
		}
		f, c := j.about("array-shift", profile.Warning, s.Witness)
		f.Value, f.Limit, f.Unit, f.SavingBits = float64(s.Moved), leastMoved, "elements", max(c.Bits-s.FastBits, 0)
		f.Message = fmt.Sprintf("%s resent up to %s that had only moved to another index. The array cost %s; a fast array would have cost about %s.",
			units.Plural(s.Updates, "update"), units.Plural(s.Moved, "element"), units.Size(c.Bits), units.Size(s.FastBits))
		f.Advice = "Make it an FFastArraySerializer, which sends items by id. If order does not matter, RemoveAtSwap also avoids the shift."
		j.raise(f)
	}
}

func (j *judge) unchanged() {
	for _, r := range j.Evidence.Repeats {
		items, updates := share(r.Unchanged, r.Items), share(r.EmptyUpdates, r.Updates)
		byItems := r.Items >= leastJudgedItems && 100*r.Unchanged >= unchangedPercent*r.Items
		byUpdates := r.Updates >= leastJudgedUpdates && 100*r.EmptyUpdates >= unchangedPercent*r.Updates
		if !byItems && !byUpdates || !j.worthIt(r.Cost, r.Bits) {
			continue
		}
		f, c := j.about("unchanged", profile.Warning, r.Witness)
		f.Value, f.Limit, f.Unit, f.SavingBits = 100*items, unchangedPercent, "%", r.Bits
		switch {
		case !byItems:
			f.Value = 100 * updates
			f.Message = fmt.Sprintf("%s of %s had no change and no delete, and sent only the array's header. That is %s of the traffic in their direction.",
				units.Count(r.EmptyUpdates), units.Plural(c.Count, "update"), units.Percent(share(r.Bits, j.Traffic(c.Direction).Bits)))
			f.Advice = "Call MarkArrayDirty only after removing an item, and not each tick."
		case 2*r.Readded > r.Unchanged:
			f.Message = fmt.Sprintf("%s of %s sent were deleted and added again in one update, with equal values.",
				units.Percent(share(r.Readded, r.Items)), units.Plural(r.Items, "item"))
			f.Advice = "Keep the items, and do not empty and refill the array or assign a copy to it: each new item gets a new ReplicationID. Call MarkItemDirty on those that change."
		default:
			f.Message = fmt.Sprintf("%s of %s sent were empty, or equal to what the client had.", units.Percent(items), units.Plural(r.Items, "item"))
			f.Advice = "Call MarkItemDirty only when an item's values have changed, and not each tick."
		}
		j.raise(f)
	}
}

func (j *judge) notOwner() {
	for _, a := range j.Evidence.Audiences {
		all := a.OwnerBits + a.OtherBits
		f, c := j.about("not-owner", profile.Info, a.Witness)
		// An array that no owner gets, such as a game state's, is meant for everyone.
		if a.Connections < leastAudience || a.OwnerBits == 0 || c.Condition == "owner_only" || c.Condition == "skip_owner" ||
			100*a.OtherBits < othersPercent*all || !j.worthIt(a.Cost, a.OtherBits) {
			continue
		}
		f.Value, f.Limit, f.Unit, f.SavingBits = 100*share(a.OtherBits, all), othersPercent, "%", a.OtherBits
		f.Message = fmt.Sprintf("%s of its bits went to clients that do not own the actor.", units.Percent(share(a.OtherBits, all)))
		f.Advice = "If only the owner needs it, use DOREPLIFETIME_CONDITION with COND_OwnerOnly, and give other clients the little that they show in a property of its own."
		j.raise(f)
	}
}

func (j *judge) wideValue() {
	for i := range j.Evidence.Values {
		v := &j.Evidence.Values[i]
		wide := slices.DeleteFunc(slices.Clone(v.Fields), func(f profile.Field) bool { return f.Needed == 0 })
		slices.SortStableFunc(wide, func(a, b profile.Field) int { return cmp.Compare(spare(b), spare(a)) })
		var numbers, sent, avoidable int64
		var names []string
		for _, field := range wide {
			numbers, sent, avoidable = numbers+field.Numbers, sent+field.Numbers*int64(field.Width), avoidable+spare(field)
			names = append(names, fmt.Sprintf("%s (%s) needs %d of its %d bits", cmp.Or(field.Name, "The value"), field.Type, field.Needed, field.Width))
		}
		if numbers < leastValues || j.resentNeedlessly(v.Cost) || !j.worthIt(v.Cost, avoidable) {
			continue
		}
		f, _ := j.about("wide-value", profile.Info, v.Witness)
		f.Value, f.Limit, f.Unit, f.SavingBits = float64(sent), float64(sent-avoidable), "bits", avoidable
		f.Source = cmp.Or(wide[0].Source, f.Source)
		f.Message = fmt.Sprintf("In %s seen: %s.", units.Plural(numbers, "value"), list(names))
		f.Advice = "Check the ranges that the design allows, then use a narrower type, or a struct with a NetSerialize that calls SerializeInt."
		if packed := packedSaving(v); packed > 0 {
			f.SavingBits = packed
			f.Advice = "Check the ranges that the design allows, then give the item a NetSerialize that writes each member with SerializeInt, or use narrower types."
		}
		j.raise(f)
	}
}

// resentNeedlessly reports whether much of a row should not be sent at all. What
// narrower items would save then says little, until that is cured.
func (j *judge) resentNeedlessly(cost int) bool {
	subject := j.Costs[cost].Subject()
	_, shifted := j.index[[2]string{"array-shift", subject}]
	_, unchanged := j.index[[2]string{"unchanged", subject}]
	return shifted || unchanged
}

func spare(f profile.Field) int64 { return f.Numbers * int64(f.Width-f.Needed) }

// packedSaving is what a serializer would save on a row's items. It has one
// handle and not one for each member, but sends every member each time.
func packedSaving(v *profile.Values) int64 {
	if !v.Packable {
		return 0
	}
	var now int64
	packed := float64(handleBits)
	for _, f := range v.Fields {
		if !f.Direct {
			continue
		}
		if now += f.Bits; f.Needed > 0 {
			packed += float64(f.Needed)
		} else {
			packed += max(share(f.Bits, f.Count)-handleBits, 1)
		}
	}
	return now - int64(packed*float64(v.Items))
}

func (j *judge) constantMember() {
	for i := range j.Evidence.Values {
		v := &j.Evidence.Values[i]
		constant := slices.DeleteFunc(slices.Clone(v.Fields), func(f profile.Field) bool { return f.Distinct == 0 })
		slices.SortStableFunc(constant, func(a, b profile.Field) int { return cmp.Compare(b.Bits, a.Bits) })
		var avoidable int64
		var names []string
		for _, field := range constant {
			avoidable += field.Bits
			names = append(names, fmt.Sprintf("%s (%s)", field.Name, units.Plural(field.Distinct, "value")))
		}
		if v.NewItems < leastValues || j.resentNeedlessly(v.Cost) || !j.worthIt(v.Cost, avoidable) {
			continue
		}
		f, c := j.about("constant-member", profile.Info, v.Witness)
		f.Value, f.Unit, f.SavingBits, f.Source = float64(avoidable), "bits", avoidable, cmp.Or(constant[0].Source, f.Source)
		f.Message = fmt.Sprintf("In %s, %s never changed.", units.Plural(v.NewItems, "item"), list(names))
		f.Advice = "If it follows from the item's definition, keep it in that data asset, which clients already have, and mark the member NotReplicated."
		if onlyKeyIsLeft(v, len(constant)) {
			f.Value, f.SavingBits = float64(c.Bits), c.Bits
			f.Message += " The one other member is a key, so the items tell nothing else."
			f.Advice = "If these follow from the item's definition, keep them in that data asset, which clients already have, and send no record at all."
		}
		j.raise(f)
	}
}

// onlyKeyIsLeft reports whether a row's items are read-only records: several
// constant members, and one that says whose they are.
func onlyKeyIsLeft(v *profile.Values, constant int) bool {
	members := 0
	for _, f := range v.Fields {
		if f.Direct {
			members++
		}
	}
	return v.ChangedItems == 0 && constant > 1 && members == constant+1
}
