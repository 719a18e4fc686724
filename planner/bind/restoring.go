package bind

import (
	"pghbase/catalog"
	"pghbase/internal/function"
)

// Restoring reports whether a superuser has said that a dump is being restored.
func Restoring(env *function.Env, rights *catalog.Rights) bool {
	if rights == nil || !rights.Superuser() {
		return false
	}
	setting, _ := env.Session.Setting("pghbase.restoring") // every session has it
	return setting == "on"
}
