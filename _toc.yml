format: jb-book
root: chapters/index
parts:
  - caption: Overview
    chapters:
      - file: chapters/explore
      - file: chapters/claims
      - file: chapters/errata
      - file: chapters/map
      - file: chapters/reference/trust
  - caption: The thesis
    chapters:
      - file: chapters/thesis/2-1-model
      - file: chapters/thesis/2-1-credible-sets
      - file: chapters/thesis/2-1-polished-tail
      - file: chapters/thesis/2-1-main-theorem
      - file: chapters/thesis/2-1-eigenvalues
      - file: chapters/thesis/2-1-priors
      - file: chapters/thesis/2-2-decompositions
      - file: chapters/thesis/2-2-remainders
      - file: chapters/thesis/2-2-balance
      - file: chapters/thesis/2-2-coverage
      - file: chapters/thesis/2-2-contraction
      - file: chapters/thesis/2-2-rates
      - file: chapters/thesis/2-3-scale-posterior
      - file: chapters/thesis/2-3-hierarchical-sets
      - file: chapters/thesis/2-4-aliasing
      - file: chapters/thesis/2-4-polished-sequences
      - file: chapters/thesis/2-4-prior-draws
      - file: chapters/thesis/2-5-discussion
      - file: chapters/thesis/2-6-variances
      - file: chapters/thesis/2-6-determinant
      - file: chapters/thesis/2-7-balance
      - file: chapters/thesis/2-7-basic-sum
      - file: chapters/thesis/2-7-double-sums
      - file: chapters/thesis/2-7-increments
  - caption: The minimax lecture
    chapters:
      - file: chapters/lecture/1-decision-theory
      - file: chapters/lecture/2-local-polynomials
      - file: chapters/lecture/2-local-polynomial-rates
      - file: chapters/lecture/3-lower-bounds
      - file: chapters/lecture/3-norms-and-constants
      - file: chapters/lecture/4-adaptation
      - file: chapters/lecture/4-lepski
      - file: chapters/lecture/5-le-cam
      - file: chapters/lecture/6-contraction
      - file: chapters/lecture/6-wavelet-prior
  - caption: Beyond the sources
    chapters:
      - file: chapters/beyond/1-which-inflation
      - file: chapters/beyond/2-how-large-n
      - file: chapters/beyond/2-thresholds
      - file: chapters/beyond/3-integrated-brownian-motion
      - file: chapters/beyond/4-unknown-noise
      - file: chapters/beyond/5-contest
      - file: chapters/beyond/6-your-own-data
  - caption: Reference
    chapters:
      - file: chapters/reference/notation
      - file: chapters/reference/engine
      - file: chapters/reference/smoothers
      - file: chapters/reference/wavelets
      - file: chapters/reference/speed
      - file: chapters/reference/building
      - file: chapters/reference/adding-a-claim
