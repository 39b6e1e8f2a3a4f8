package cli

import (
	"github.com/spf13/pflag"

	"mirwatch/internal/model"
)

// modelFlags is the flags that set the models' constants.
type modelFlags struct{ settings model.Settings }

func (m *modelFlags) register(flags *pflag.FlagSet) {
	m.settings = model.Defaults()
	s := &m.settings
	flags.Float64Var(&s.Lambda, "lambda", s.Lambda, "regularisation λ of the least-squares models")
	flags.Float64Var(&s.Alpha, "alpha", s.Alpha, "nsim's weight α on the miRNA space")
	flags.Float64Var(&s.Decay, "decay", s.Decay, "what a MeSH ancestor contributes, per step up")
	flags.Float64Var(&s.Bandwidth, "bandwidth", s.Bandwidth, "β′ of the Gaussian kernels")
}

// check refuses settings that are out of range and models that do not exist.
func (m *modelFlags) check(models ...string) error {
	for _, name := range models {
		if err := model.Check(name); err != nil {
			return usage(err)
		}
	}
	return usage(m.settings.Validate())
}
