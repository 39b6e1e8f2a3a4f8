package web

import "mirwatch/internal/api"

type rankingsInput struct {
	api.RankAllRequest
	Format
}

func (g *gateway) addRankings() {
	plain(g, "GET /v1/diseases/{disease}/ranking", api.Rank)
	plain(g, "GET /v1/diseases/{disease}/candidates/{mirna}", api.Explain)
	plain(g, "GET /v1/mirnas/{mirna}/ranking", api.RankMiRNA)
	plain(g, "GET /v1/candidates", api.Best)
	tabular(g, "GET /v1/rankings", api.RankAll, func(in *rankingsInput) (api.RankAllRequest, string) {
		return in.RankAllRequest, in.Format.Format
	})
	g.addRankHistory()
	g.addEvents()
	g.addPage()
}
