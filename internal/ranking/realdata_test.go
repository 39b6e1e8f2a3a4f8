package ranking_test

import (
	"math"
	"os"
	"strconv"
	"strings"
	"testing"

	"mirwatch/internal/model"
	"mirwatch/internal/ranking"
	"mirwatch/internal/testing/realdata"
)

func readLines(t testing.TB, name string) []string {
	text, err := os.ReadFile(realdata.Path(t, name))
	if err != nil {
		t.Fatal(err)
	}
	return strings.Split(strings.TrimSpace(string(text)), "\n")
}

func readEvidence(t testing.TB, name string) (evidence []model.Evidence) {
	for _, line := range readLines(t, name)[1:] {
		fields := strings.Split(line, "\t")
		pmid, err := strconv.ParseUint(fields[2], 10, 32)
		if err != nil {
			t.Fatal(err)
		}
		evidence = append(evidence, model.Evidence{MiRNA: fields[0], Disease: fields[1], PMID: uint32(pmid)})
	}
	return evidence
}

func readMeSH(t testing.TB) map[string][]string {
	mesh := map[string][]string{}
	for _, line := range readLines(t, "data/mesh/mtrees2023.bin") {
		heading, number, _ := strings.Cut(strings.TrimSpace(line), ";")
		mesh[heading] = append(mesh[heading], number)
	}
	return mesh
}

func TestAgreesWithNumPy(t *testing.T) {
	mesh, evidence := readMeSH(t), readEvidence(t, "data/clean/hmdd2.tsv")
	for file, c := range map[string]struct {
		model string
		mesh  map[string][]string
	}{"rls": {"rls", mesh}, "nsim": {"nsim", mesh}, "rls-no-mesh": {"rls", nil}} {
		t.Run(file, func(t *testing.T) {
			board, err := ranking.NewBoard(c.model, model.Defaults(), model.Knowledge{MeSH: c.mesh}, 20)
			if err != nil {
				t.Fatal(err)
			}
			diffs, err := board.Update(model.Additions(evidence))
			if err != nil {
				t.Fatal(err)
			}
			want := readLines(t, "reference/expected/hmdd2-"+file+".tsv")[1:]
			for _, diff := range diffs {
				for i, got := range diff.List {
					fields := strings.Split(want[0], "\t")
					score, _ := strconv.ParseFloat(fields[3], 64)
					if diff.Disease != fields[0] || got.MiRNA != fields[2] || !(math.Abs(got.Score-score) < 1e-8) {
						t.Fatalf("%s, rank %d: got %v, want %s", diff.Disease, i+1, got, want[0])
					}
					want = want[1:]
				}
			}
			if len(want) > 0 {
				t.Errorf("%d rows are missing", len(want))
			}
		})
	}
}
