package main

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"mirwatch/internal/replay"
)

// baseline returns the milliseconds that reference.py takes to refit a model and rank to the replay's depth.
func baseline(modelName string, data dataset) (float64, error) {
	if *python == "" {
		return math.NaN(), nil
	}
	folder, err := os.MkdirTemp("", "mirwatch-bench-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(folder)
	pairs, trees := bytes.NewBufferString("mirna\tdisease\n"), new(bytes.Buffer)
	for _, e := range data.evidence {
		fmt.Fprintf(pairs, "%s\t%s\n", e.MiRNA, e.Disease)
	}
	for heading, numbers := range data.mesh {
		for _, number := range numbers {
			fmt.Fprintf(trees, "%s;%s\n", heading, number)
		}
	}
	pairsFile, treesFile := filepath.Join(folder, "pairs.tsv"), filepath.Join(folder, "mtrees.bin")
	if err := errors.Join(os.WriteFile(pairsFile, pairs.Bytes(), 0o600), os.WriteFile(treesFile, trees.Bytes(), 0o600)); err != nil {
		return 0, err
	}
	command := exec.Command(*python, filepath.Join("bench", "reference.py"), "bench", pairsFile, "--mesh", treesFile,
		"--model", modelName, "--top", strconv.Itoa(replay.Depth), "--runs", strconv.Itoa(*runs))
	// Left to itself, OpenBLAS picks its best kernels and uses every core.
	command.Env = slices.DeleteFunc(os.Environ(), func(v string) bool {
		return strings.HasPrefix(v, "OPENBLAS_") || strings.HasPrefix(v, "OMP_NUM_THREADS=")
	})
	command.Stderr = os.Stderr
	line, err := command.Output()
	if err != nil {
		return 0, fmt.Errorf("run the baseline with %s, which needs NumPy and SciPy (see --python): %w", *python, err)
	}
	return strconv.ParseFloat(string(bytes.TrimSpace(line[bytes.LastIndexByte(line, '\t')+1:])), 64)
}
