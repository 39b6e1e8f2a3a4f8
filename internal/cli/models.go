package cli

import (
	"crypto/sha256"
	"fmt"
	"io"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"mirwatch/internal/model"
	"mirwatch/internal/similarity"
	"mirwatch/internal/table"
)

// modelFlags is the flags that set the models' constants, and that supply similarities.
type modelFlags struct {
	settings          model.Settings
	diseaseSimilarity []string
	mirnaSimilarity   string
}

func (m *modelFlags) register(flags *pflag.FlagSet) {
	m.settings = model.Defaults()
	s := &m.settings
	flags.Float64Var(&s.Lambda, "lambda", s.Lambda, "regularisation λ of the least-squares models")
	flags.Float64Var(&s.Alpha, "alpha", s.Alpha, "nsim's weight α on the miRNA space")
	flags.Float64Var(&s.Decay, "decay", s.Decay, "what a MeSH ancestor contributes, per step up")
	flags.Float64Var(&s.Bandwidth, "bandwidth", s.Bandwidth, "β′ of the Gaussian kernels")
	flags.Float64Var(&s.SpyShare, "spy-share", s.SpyShare, "share of the pairs that sscmda hides in each spy round")
	flags.IntVar(&s.SpyRounds, "spy-rounds", s.SpyRounds, "sscmda's spy rounds; 0 for none")
	flags.Uint64Var(&s.SpySeed, "spy-seed", s.SpySeed, "seed from which sscmda draws its spies")
	flags.Float64Var(&s.WardCut, "ward-cut", s.WardCut, "height up to which sscmda merges clusters")
	flags.IntVar(&s.Neighbours, "neighbours", s.Neighbours, "nearest neighbours that may confirm a link to one of sscmda's clusters; 0 keeps all")
	flags.StringArrayVar(&m.diseaseSimilarity, "disease-similarity", nil,
		"take disease similarities from a matrix `FILE` instead of MeSH (twice: model 1, model 2)")
	flags.StringVar(&m.mirnaSimilarity, "mirna-similarity", "",
		"a matrix `FILE` of miRNA similarities, such as MISIM, for blend, rls-paper and sscmda")
}

// check refuses settings that are out of range and models that do not exist.
func (m *modelFlags) check(models ...string) error {
	for _, name := range models {
		if err := model.Check(name); err != nil {
			return usage(err)
		}
	}
	if len(m.diseaseSimilarity) > 2 {
		return usagef("--disease-similarity can be given twice at most: model 1, then model 2")
	}
	return usage(m.settings.Validate())
}

// supplied reads the similarity matrices, for Ledger.KnowledgeWith. The hash is of their contents, and empty for none.
func (m *modelFlags) supplied(cmd *cobra.Command) (k model.Knowledge, hash string, err error) {
	paths := [3]string{2: m.mirnaSimilarity}
	copy(paths[:2], m.diseaseSimilarity)
	contents := sha256.New()
	for i, into := range []**similarity.Table{&k.DiseaseSimilarity[0], &k.DiseaseSimilarity[1], &k.MiRNASimilarity} {
		if paths[i] == "" {
			continue
		}
		fmt.Fprintln(contents, i)
		*into, err = readFile(cmd, paths[i], func(r io.Reader) (*similarity.Table, error) {
			return table.ReadSimilarity(io.TeeReader(r, contents))
		})
		if err != nil {
			return model.Knowledge{}, "", err
		}
		hash = fmt.Sprintf("%x", contents.Sum(nil))
	}
	return k, hash, nil
}

// checkSupplied refuses a matrix that names nothing in the evidence: it would silently count for nothing.
func checkSupplied(k model.Knowledge, evidence []model.Evidence) error {
	for i, matrix := range []*similarity.Table{k.DiseaseSimilarity[0], k.DiseaseSimilarity[1], k.MiRNASimilarity} {
		flag, met := "--disease-similarity", matrix == nil
		for j := 0; j < len(evidence) && !met; j++ {
			name := evidence[j].Disease
			if i == 2 {
				flag, name = "--mirna-similarity", evidence[j].MiRNA
			}
			met = matrix.Row(name) != nil
		}
		if !met {
			return fmt.Errorf("the matrix of %s shares no name with the associations", flag)
		}
	}
	return nil
}
