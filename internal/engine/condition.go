package engine

// A receiver is the state of one client towards one actor, which a condition tests.
type receiver struct {
	initial, owner, simulated, physics bool
	// These stand for what the game decides as it runs.
	custom, dynamic, inGroup bool
}

// admits has each ELifetimeCondition, as a schema spells it, for a live connection.
var admits = map[string]func(receiver) bool{
	"initial_only":                   func(r receiver) bool { return r.initial },
	"owner_only":                     func(r receiver) bool { return r.owner },
	"replay_or_owner":                func(r receiver) bool { return r.owner },
	"skip_owner":                     func(r receiver) bool { return !r.owner },
	"simulated_only":                 func(r receiver) bool { return r.simulated },
	"simulated_only_no_replay":       func(r receiver) bool { return r.simulated },
	"autonomous_only":                func(r receiver) bool { return !r.simulated },
	"simulated_or_physics":           func(r receiver) bool { return r.simulated || r.physics },
	"simulated_or_physics_no_replay": func(r receiver) bool { return r.simulated || r.physics },
	"initial_or_owner":               func(r receiver) bool { return r.initial || r.owner },
	"custom":                         func(r receiver) bool { return r.custom },
	"dynamic":                        func(r receiver) bool { return r.dynamic },
	"net_group":                      func(r receiver) bool { return r.inGroup },
	"replay_only":                    func(receiver) bool { return false },
	"never":                          func(receiver) bool { return false },
}

// ConditionWidens reports whether a property can go to some client under the new
// condition that the old one kept it from. Any other word, such as "none" or
// "skip_replay", keeps it from no client.
func ConditionWidens(old, now string) bool {
	sends := func(condition string, r receiver) bool { return admits[condition] == nil || admits[condition](r) }
	for n := range 1 << 7 {
		bit := func(i int) bool { return n>>i&1 == 1 }
		r := receiver{bit(0), bit(1), bit(2), bit(3), bit(4), bit(5), bit(6)}
		// Only its owner has an actor as an autonomous proxy.
		if (r.owner || r.simulated) && sends(now, r) && !sends(old, r) {
			return true
		}
	}
	return false
}

// ConditionSends reports whether a condition lets a property go to a client. It is
// not decided if that takes more than these facts, such as what the game does as it runs.
func ConditionSends(condition string, initial, owner, simulated bool) (sends, decided bool) {
	test := admits[condition]
	if test == nil {
		return true, true
	}
	sends = test(receiver{initial: initial, owner: owner, simulated: simulated})
	return sends, sends == test(receiver{initial, owner, simulated, true, true, true, true})
}
