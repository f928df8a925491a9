"""The research repositories that are scanned."""

from tests.real_code.repository import Repository

RESEARCH = (
    # Language and sequence models
    Repository("AakashKumarNain/mistral_jax", "49987964b9314b50eda1bb81a409c61715035a86"),
    Repository("AllanYangZhou/midGPT", "482be37b02f6b2a9116d09c081e427e17a507d91"),
    Repository("Benjamin-Walker/log-neural-cdes", "5612f000212307a52dfb008c0d01cad6a5941a88"),
    Repository("clement-bonnet/lpn", "0adfe56b86d2cba5ae5794edb02da6399a96d98a"),
    Repository(
        "google-deepmind/neural_networks_chomsky_hierarchy",
        "2b8eb4bee872acf5b637fcc672f01c06939dc4ef",
    ),
    Repository("kingoflolz/mesh-transformer-jax", "f8315e3003033b23f21d78361b288953064e0e76"),
    Repository("lindermanlab/S5", "3c18fdb6b06414da35e77b94b9cd855f6a95ef17"),
    Repository("MatX-inc/seqax", "42cf9af49cbbd994b00f6788bf7785174072c55b"),
    Repository("vvvm23/mamba-jax", "3c50f6e807dc77b1ae697b3f9f0ef757a781687a"),
    Repository("xjdr-alt/entropix", "0a7f7bb25ee50e5fc54a1b59953a718de1a6e1ef"),
    Repository("young-geng/EasyLM", "fe5b2c354e25d697fce7cd225e23bbbe72570da3"),
    # Reinforcement learning and control
    Repository("danijar/dreamerv3", "e3f02248693a79dc8b0ebd62c93683888ddaccfe"),
    Repository("Howuhh/sac-n-jax", "a0d4b8ab8b457658e416cd554faa47506bc2367c"),
    Repository("ikostrikov/implicit_q_learning", "09d700248117881a75cb21f0adb95c6c8a694cb2"),
    Repository("luchris429/purejaxrl", "31756b197773a52db763fdbe6d635e4b46522a73"),
    Repository("mttga/purejaxql", "47af6d7b35c89ddfe633aaf7341bdb8964cb7cce"),
    Repository("nissymori/JAX-CORL", "d747dd8ad4fcc088ff9f1ade49a6be43a60f6556"),
    Repository(
        "Physical-Intelligence/real-time-chunking-kinetix",
        "cc6c5f5d7126bd3a7e58f1a28a9699152f465eb9",
    ),
    Repository("seohongpark/fql", "719d04417cb0b206deddbc7d761b3e710c3d750c"),
    Repository("sotetsuk/brl", "20516de519df2bd6cc4fb97ba51d0746348e4b5d"),
    # Diffusion
    Repository("homerjed/sbgm", "70727f43046a4601f05bc11da43dbbbb7db88068"),
    Repository("jannerm/ddpo", "f0b6ca76516809b9534ad51bd4511117e8eb3682"),
    Repository("kvfrans/shortcut-models", "601004348667094e1b71f30942199759412d4432"),
    Repository("ml-gde/jflux", "55b88a367d62f39447047c6183d42fccb74f3a66"),
    Repository("willisma/diffuse_nnx", "023afd23c7b62a8cdb00e840b36a4ab8fc970bba"),
    # Vision
    Repository("Artur-Galstyan/jaxonmodels", "cf0090462f712015087459ce05399a4663bf40eb"),
    Repository("google-research/maskgit", "1db23594e1bd328ee78eadcd148a19281cd0f5b8"),
    Repository("google/mipnerf", "84c969e0a623edd183b75693aed72a7e7c22902d"),
    Repository("p-doom/jasmine", "420859bc99eecf6b07a7e9edf65d5d145935f1e1"),
    Repository("samuela/git-re-basin", "ef40098257ab97243930eba737d6dcb8edd5863e"),
    # Science
    Repository("kazewong/flowMC", "b6a06e50aad4d2a08913ed1ca1bb69a692198270"),
    Repository("lollcat/fab-jax", "c9f991366ca94b2678a7ed620bc9e12655cfef1d"),
    Repository("necludov/wl-mechanics", "8c4d5259c0b00432f2c783850dfe38bdf4078008"),
    Repository("PredictiveIntelligenceLab/jaxpi", "e85b6947b0795a1bf68169ba6d378be3c713a6d9"),
    Repository("stnamjef/SPINN", "06031f8f0524608f427f1893879a9dd835b900cc"),
    Repository("tumaer/lagrangebench", "b880a6c84a93792d2499d2a9b8ba3a077ddf44e2"),
    # Courses and notebooks
    Repository(
        "deep-learning-indaba/indaba-pracs-2022", "16f8ccfbc14152185ab2768b06cd5f4f1808c98c"
    ),
    Repository("gordicaleksa/get-started-with-JAX", "036f5227a57f902861031f95001df368a5572ef7"),
    Repository("rwitten/HighPerfLLMs2024", "183ee74a6c972f3e7524bb3a418a378c6c655013"),
    Repository("srush/annotated-s4", "f19e2464990f0c07943bb922894d6f2af65c9bd9"),
)
"""The rules are tuned on these."""

HELD_OUT = (
    # Language and sequence models
    Repository("aadityasingh/icl-dynamics", "47eba1da8e295af24b10a55de603f5e28db07ed0"),
    Repository("ayaka14732/llama-2-jax", "6bb19056f2e10b052321c9c510df8d9474aca333"),
    Repository("martin-marek/batch-size", "32700f08b3683bad1c0d73dd35459d5cc9f11c1a"),
    Repository("neel04/ReAct_Jax", "831619afd620d9521afbcefa833451a39afb6999"),
    # Reinforcement learning and control
    Repository("EmptyJackson/unifloral", "f2dc1278eae18ed3e22c92255119c54885414d17"),
    Repository("ShaneFlandermeyer/tdmpc2-jax", "13b95c3c9dcdcd8dab64c3c99980a4d9c08ae140"),
    Repository("vincekurtz/gpc", "21a5e069304c09a59f681c9587fa0e73eec8a92d"),
    Repository("yardenas/jax-dreamer", "b3f3945b389cc9153f8e06ad416252977bda488a"),
    # Diffusion
    Repository("andylolu2/jax-diffusion", "d04ae25b528f589e541bedee52898826fbae29b4"),
    Repository("vdutor/neural-diffusion-processes", "3e63f878007587e18deff648c1440d87aad9e042"),
    # Vision
    Repository("affjljoo3581/deit3-jax", "753d01baaf67520bf9327b6013007cba78f1f95f"),
    Repository("blurgyy/jaxngp", "75422a967c39bb227ae56909e8413a768bced147"),
    # Science
    Repository("atomicarchitects/nequix", "0ffdf881603d2c97f9105c64c3ec2df74dc1c224"),
    Repository("fermiflow/CoulombGas", "ca4a1eb7c4cb310d8a1a26422d8f9af7809e0d90"),
    # Courses and notebooks
    Repository("smsharma/minified-generative-models", "3354e368f83f81694bb833ba4492fa4f93ae18b5"),
)
"""By other authors. They give the figure at first sight, so no rule is tuned on them."""
