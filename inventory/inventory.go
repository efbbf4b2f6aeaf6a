// Package inventory is the reference game: a server-authoritative inventory game
// on package replication, with bots that play it. Each of its scenarios shows one
// way in which replication goes wrong, next to its cure.
package inventory

import (
	"repprof/inventory/internal/schemas"
	"repprof/replication/schema"
)

// Schema returns the schema of the map that a server names in its Welcome, or nil
// if that is not a map of the reference game. Each scenario and each cure has a
// map of its own, and a name keeps its meaning in every later release.
func Schema(mapName string) *schema.Set { return schemas.Of(mapName) }
