import Exactlearn.Theorems.Values

/-!
# Contrasts do not help with decision lists of two alternations

Take the first variable, and each concept that differs from it at one instance where it is false. The adversary answers
as the first variable does, with the neighbour across it. That rules out at most one of the others.
-/

namespace Exactlearn

variable {n : Nat}

def Cube.cons (first : Bool) (rest : Cube n) : Cube (n + 1) := Fin.cases first rest

def Cube.tail (x : Cube (n + 1)) : Cube n := fun i => x i.succ

theorem Cube.exists_list (n : Nat) : ∃ xs : List (Cube n), (∀ x, x ∈ xs) ∧ xs.Nodup ∧ xs.length = 2 ^ n := by
  induction n with
  | zero => exact ⟨[Fin.elim0], fun _ => List.mem_singleton.2 (funext nofun), by simp⟩
  | succ n ih =>
    have ⟨xs, all, nodup, length⟩ := ih
    have half (b) : (xs.map (cons b)).Nodup := nodup.map _ fun _ _ ne same => ne (congrArg tail same)
    refine ⟨xs.map (cons false) ++ xs.map (cons true), fun x => ?_, List.nodup_append.2 ⟨half _, half _, ?_⟩, ?_⟩
    · have mem : x ∈ xs.map (cons (x 0)) := List.mem_map.2 ⟨x.tail, all _, funext (Fin.cases rfl fun _ => rfl)⟩
      cases first : x 0 <;> rw [first] at mem
      · exact List.mem_append_left _ mem
      · exact List.mem_append_right _ mem
    · exact List.forall_mem_map.2 fun _ _ => List.forall_mem_map.2 fun _ _ same => nomatch congrFun same 0
    · simp [length, Nat.pow_succ, Nat.mul_two]

/-- "If the first variable is true, 1; if another differs from `y`, 0; else 1." -/
def bump (y : Cube n) : Cube (n + 1) → Bool :=
  firstMatch true (⟨0, true, true⟩ :: (List.finRange n).map fun i => ⟨i.succ, !y i, false⟩)

theorem bump_iff {y : Cube n} {x} : bump y x = true ↔ x 0 = true ∨ x.tail = y := by
  have block (l : List (Fin n)) :
      firstMatch true (l.map fun i => ⟨i.succ, !y i, false⟩) x = true ↔ ∀ i ∈ l, x i.succ = y i := by
    induction l <;> simp [firstMatch, *]
  cases first : x 0 <;> simp [bump, firstMatch, first, block, funext_iff, Cube.tail]

theorem bump_mem (y : Cube n) : decision_lists (n + 1) 2 (bump y) := by
  have block (l : List (Fin n)) : alternations (false :: (l.map (fun _ => false) ++ [true])) = 1 := by
    induction l <;> simp [alternations, *]
  refine ⟨_, _, by simp, ?_, rfl⟩
  cases List.finRange n <;> simp [alternations, Function.comp_def, block]

theorem first_mem : decision_lists (n + 1) 2 fun x => x 0 :=
  ⟨[⟨0, true, true⟩], false, by simp, by simp [alternations], by simp [firstMatch]⟩

/-- A concept that is the first variable on both ends of an edge may answer one end with the other. -/
theorem gives_across {S} {c : Cube (n + 1) → Bool} {x : Cube (n + 1)}
    (agrees : ∀ z : Cube (n + 1), z.tail = x.tail → c z = z 0) :
    (minimumDistance hamming).gives S c x (x 0, some (.cons (!x 0) x.tail, !x 0)) := by
  have other : c (.cons (!x 0) x.tail) = !x 0 := agrees _ rfl
  refine ⟨(agrees x rfl).symm, other.symm, by simp [other], fun z differs => ?_⟩
  have one : hamming x (.cons (!x 0) x.tail) = 1 := by
    simp [hamming, List.finRange_succ, Cube.cons, Cube.tail]
  have ⟨i, ne⟩ : ∃ i, x i ≠ z i := Classical.not_forall.1 fun same => differs (funext same ▸ rfl)
  rw [one]
  exact List.countP_pos_iff.2 ⟨i, List.mem_finRange i, bne_iff_ne.2 ne⟩

theorem bumps_le {C strategy S k} (wins : (minimumDistance hamming).Wins (Goal.exact.Reached C) strategy S k)
    (first : S fun x => x 0) (ys : List (Cube n)) (nodup : ys.Nodup) (left : ∀ y ∈ ys, S (bump y)) : ys.length ≤ k := by
  induction strategy generalizing S k ys with
  | stop =>
    match ys with
    | [] => exact Nat.zero_le k
    | y :: _ =>
      have same := (wins.resolve_right id) _ _ first (left y (List.mem_cons_self ..))
      exact nomatch (congrFun same (.cons false y)).trans (bump_iff.2 (.inr rfl))
  | ask x next ih =>
    classical
    have stays := And.intro first (gives_across (S := S) (c := fun x => x 0) (x := x) fun _ _ => rfl)
    have ⟨(paid : 1 ≤ k), wins⟩ := wins _ ⟨_, stays⟩
    have : (ys.erase x.tail).length ≤ k - 1 := ih _ wins stays _ (nodup.erase _) fun y mem =>
      have ⟨ne, mem⟩ := nodup.mem_erase_iff.1 mem
      ⟨left y mem, gives_across fun z same => Bool.eq_iff_iff.2 (bump_iff.trans (or_iff_left (same ▸ ne.symm)))⟩
    have := List.le_length_erase (a := x.tail) (l := ys)
    omega

theorem two_pow_le (n : Nat) : ∃ k, (cs_min (decision_lists (n + 1) 2) hamming).Is k ∧ 2 ^ n ≤ k := by
  have ⟨k, value, _, wins⟩ := contrastive_value ((Cube.exists_list (n + 1)).imp fun _ => And.left)
    (fun _ c x y => Nearest hamming c x y) (decision_lists (n + 1) 2)
  have ⟨ys, _, nodup, length⟩ := Cube.exists_list n
  exact ⟨k, value, length ▸ bumps_le wins first_mem ys nodup fun y _ => bump_mem y⟩

end Exactlearn
